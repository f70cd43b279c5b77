package program

import "testing"

func TestASmallHeapGetsHeadroomAndALargeOneLittle(t *testing.T) {
	for _, c := range []struct {
		liveMiB            uint64
		aggregator, prober int
	}{
		{liveMiB: 0, aggregator: 400, prober: 100},
		{liveMiB: 4, aggregator: 400, prober: 100},
		{liveMiB: 12, aggregator: 120, prober: 60},
		{liveMiB: 500, aggregator: 40, prober: 40},
		{liveMiB: 1500, aggregator: 25, prober: 25},
	} {
		aggregator := AggregatorGC.percent(c.liveMiB << 20)
		prober := ProberGC.percent(c.liveMiB << 20)
		if aggregator != c.aggregator || prober != c.prober {
			t.Errorf("%+v: got %d and %d", c, aggregator, prober)
		}
	}
}
