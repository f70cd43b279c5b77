package prober

func testTCP(a *attempt) *problem {
	p := a.connect()
	if p == nil {
		// No greeting is awaited, so the connection stands for one.
		a.round.noteGreeting(a.endpointAddr)
	}
	return p
}
