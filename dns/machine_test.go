package dns

import (
	"errors"
	"fmt"
	"net/netip"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/miekg/dns"
)

func TestSettingsThatCannotBeReadAreNeitherKeptNorLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var setting string
		get := cachedRead(func() (string, error) {
			if setting == "" {
				return "", errExhausted
			}
			return setting, nil
		})
		if _, err := get(); !errors.Is(err, errExhausted) {
			t.Errorf("with nothing ever read, got the error %v", err)
		}
		for _, setting = range []string{"read", ""} {
			if got, err := get(); got != "read" || err != nil {
				t.Errorf("got %q, %v", got, err)
			}
			time.Sleep(2 * settingsTTL)
		}
	})
}

func TestAFailedQuestionTakesNoFamilyFromANameserver(t *testing.T) {
	var failing atomic.Bool
	c := clientOf(t, func(w dns.ResponseWriter, q *dns.Msg) {
		m := new(dns.Msg).SetReply(q)
		m.RecursionAvailable = true
		m.Answer = records(t, "ns.shop.test A 192.0.2.1", "ns.shop.test AAAA 2001:db8::1")
		if failing.Load() && q.Question[0].Qtype == dns.TypeA {
			m.Rcode = dns.RcodeServerFailure
		}
		_ = w.WriteMsg(m)
	})
	const name = "ns.shop.test"
	s := c.Begin(t.Context(), Round{Timeout: 5 * time.Second})
	reload := func() []netip.AddrPort {
		c.nameservers.expire(name)
		_, _ = s.findServer(t.Context(), name)
		e := c.nameservers.entry(name)
		e.mu.Lock()
		loading := e.loading
		e.mu.Unlock()
		if loading != nil {
			<-loading.done
		}
		return c.nameservers.last(name)
	}
	reload()
	failing.Store(true)
	if got := fmt.Sprint(reload()); got != "[192.0.2.1:53 [2001:db8::1]:53]" {
		t.Errorf("got %s", got)
	}
	if left := time.Until(c.nameservers.entry(name).expires); left > retryTTL {
		t.Errorf("half an answer is kept for %s", left)
	}
}
