package prober

func testTCP(a *attempt) *problem { return a.connect() }
