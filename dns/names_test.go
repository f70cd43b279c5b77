package dns

import (
	"fmt"
	"testing"
)

func TestOperator(t *testing.T) {
	for want, nameservers := range map[string][]string{
		"route53":    {"ns-1.awsdns-01.com", "ns-2.awsdns-22.net", "ns-3.awsdns-33.org", "ns-4.awsdns-44.co.uk"},
		"azure":      {"ns1-01.azure-dns.com", "ns2-01.azure-dns.net", "ns3-01.azure-dns.org", "ns4-01.azure-dns.info"},
		"cloudflare": {"ann.ns.cloudflare.com"},
		"hetzner":    {"helium.ns.hetzner.de", "oxygen.ns.hetzner.com", "ns3.second-ns.de"},
		"transip":    {"ns0.transip.net", "ns1.transip.nl", "ns2.transip.eu"},
		"gcore":      {"ns1.gcorelabs.net", "ns2.gcdn.services"},
		"huawei": {"ns1.huaweicloud-dns.com", "ns1.huaweicloud-dns.cn", "ns1.huaweicloud-dns.net",
			"ns1.huaweicloud-dns.org"},
		"exoscale":   {"ns1.exoscale.ch", "ns1.exoscale.com", "ns1.exoscale.io", "ns1.exoscale.net"},
		"vercel":     {"ns1.vercel-dns.com", "ns4.vercel-dns-3.com"},
		"shop.co.uk": {"ns1.shop.co.uk", "a.dns.shop.co.uk", "shop.co.uk"},
		"system.":    {"system"},
	} {
		for _, nameserver := range nameservers {
			if got := operator(nameserver); got != want {
				t.Errorf("%s is run by %q, want %q", nameserver, got, want)
			}
		}
	}
}

func TestRegistrable(t *testing.T) {
	for name, want := range map[string]string{
		"www.shop.com": "shop.com", "shop.example.com.br": "example.com.br", "ann.github.io": "github.io",
		"a.b.s3.amazonaws.com": "amazonaws.com", "a.triple.test": "triple.test", "co.uk": "", "db": "",
	} {
		if got := registrableDomain(name); got != want {
			t.Errorf("%s is under %q, want %q", name, got, want)
		}
	}
}

func TestParseHosts(t *testing.T) {
	got := parseHosts("\ufeff10.0.0.1\tDB db.lan. # old\r\n# 10.0.0.2 db\nnonsense db\n::1 db\n10.0.0.3\n")
	if want := "map[db:[10.0.0.1 ::1] db.lan:[10.0.0.1]]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func FuzzParseHosts(f *testing.F) {
	f.Add("127.0.0.1 localhost\nfe80::1%lo0 a b # c\n")
	f.Fuzz(func(t *testing.T, text string) {
		for name, addrs := range parseHosts(text) {
			if !localRoute(name, addrs).Found() {
				t.Errorf("%q has no usable address among %v", name, addrs)
			}
		}
	})
}
