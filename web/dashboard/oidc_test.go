package dashboard_test

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"ajar/account"
	"ajar/cmd/ajar/serve"
	"ajar/test/rig"
)

// startProvider vouches for bo@example.org. It takes the nonce as the code, and so keeps no state.
func startProvider(t *testing.T) string {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	rig.Check(t, err)
	discovery := &oidctest.Server{
		PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "k", Algorithm: oidc.ES256}},
		Algorithms: []string{oidc.ES256},
	}
	mux := http.NewServeMux()
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	discovery.SetIssuer(server.URL)
	mux.Handle("/", discovery)
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		claims := fmt.Sprintf(`{"iss":%q,"aud":"ajar","sub":"bo","exp":%d,"nonce":%q,"email":"bo@example.org","email_verified":true}`,
			server.URL, time.Now().Add(time.Hour).Unix(), r.FormValue("code"))
		w.Header().Set("Content-Type", "application/json")
		fmt.Fprintf(w, `{"access_token":"a","token_type":"Bearer","id_token":%q}`,
			oidctest.SignIDToken(key, "k", oidc.ES256, claims))
	})
	return server.URL
}

func TestJoiningBySingleSignOn(t *testing.T) {
	t.Parallel()
	s := start(t, "", func(o *serve.Options) {
		o.OpenSignUp = false
		o.OIDC = &account.OIDC{Issuer: startProvider(t), ClientID: "ajar", ClientSecret: "hush"}
	})
	invitation := s.operator().invite("/app/o/main", "bo@example.org", "editor")
	bo := s.nobody()
	provider, err := url.Parse(bo.get(bo.get(invitation).find(`href="(/app/oidc[^"]*)"`)).want(http.StatusSeeOther).header.Get("Location"))
	rig.Check(t, err)
	callback := account.OIDCCallback + "?" +
		url.Values{"state": provider.Query()["state"], "code": provider.Query()["nonce"]}.Encode()

	s.nobody().get(callback).want(http.StatusUnauthorized, "another browser")
	if back := bo.get(callback).want(http.StatusSeeOther).header.Get("Location"); s.origin+back != invitation {
		t.Fatalf("it led to %s, and not back to the invitation", back)
	}
	bo.get(invitation).want(http.StatusOK, "Accept the invitation")
	bo.post(invitation).want(http.StatusSeeOther)
	bo.get("/app/o/main").want(http.StatusOK, "You have joined", "Editor")
}
