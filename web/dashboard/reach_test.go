package dashboard_test

import (
	"net/http"
	"testing"
)

func TestSavingAPrivateAddressSaysHowToReachIt(t *testing.T) {
	t.Parallel()
	p := start(t, "").signUp("owner@example.org", "Shop")
	add := func(name, yaml string) reply {
		p.post(shop+"/new/yaml", "name", name, "yaml", yaml).want(http.StatusSeeOther)
		return p.get(shop + "/fleets/" + name)
	}
	add("inside", "{targets: ['http://127.0.0.2:1'], paused: true}").want(http.StatusOK,
		"It is saved, but 127.0.0.2 is a private", "--allow-net", "banner note degraded")
	add("origin", "{targets: [{url: 'http://shop.test', connect_to: 127.0.0.3}], paused: true}").want(http.StatusOK,
		"It is saved, but 127.0.0.3 is a private")
	add("allowed", "{targets: ['http://127.0.0.1:1'], paused: true}").want(http.StatusOK, "Ajar is now watching")
}
