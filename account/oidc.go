package account

import (
	"context"
	"crypto/subtle"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/oauth2"

	"ajar/internal/refusal"
	"ajar/store"
)

// OIDCCallback is the path to which the provider sends the browser back.
const OIDCCallback = "/app/oidc/callback"

// OIDC is the operator's sign-in provider. It is first contacted when somebody signs in.
type OIDC struct {
	Issuer, ClientID, ClientSecret string

	provider atomic.Pointer[oidc.Provider]
}

var providerClient = &http.Client{Timeout: 10 * time.Second}

func (s *Service) discover(ctx context.Context) (*oidc.Provider, *oauth2.Config, error) {
	if s.OIDC == nil {
		return nil, nil, refusal.NotFound("This Ajar has no single sign-on.")
	}
	provider := s.OIDC.provider.Load()
	if provider == nil {
		var err error
		provider, err = oidc.NewProvider(oidc.ClientContext(ctx, providerClient), s.OIDC.Issuer)
		if err != nil {
			return nil, nil, s.providerFailed(err)
		}
		s.OIDC.provider.Store(provider)
	}
	return provider, &oauth2.Config{
		ClientID: s.OIDC.ClientID, ClientSecret: s.OIDC.ClientSecret, Endpoint: provider.Endpoint(),
		RedirectURL: strings.TrimRight(s.URL, "/") + OIDCCallback, Scopes: []string{oidc.ScopeOpenID, "email"},
	}, nil
}

func (s *Service) providerFailed(cause error) error {
	if answer, ok := errors.AsType[*oauth2.RetrieveError](cause); ok {
		// Its body may repeat the code or the client secret.
		cause = fmt.Errorf("the token endpoint answered %s %s", answer.Response.Status, answer.ErrorCode)
	}
	s.Log.Warn("single sign-on failed", "issuer", s.OIDC.Issuer, "error", cause)
	return refusal.KindUpstream.Errorf(
		"Single sign-on did not work. Try again, or tell the operator, whose log has the cause.")
}

// derive makes the state and the nonce from the attempt, which stays secret as the PKCE verifier.
func derive(what, attempt string) string { return store.HashToken(what + " " + attempt) }

// BeginOIDC returns where to send the browser, and a secret for it to keep
// in a short-lived cookie until it comes back to OIDCCallback.
func (s *Service) BeginOIDC(ctx context.Context) (redirect, attempt string, err error) {
	_, config, err := s.discover(ctx)
	if err != nil {
		return "", "", err
	}
	attempt = oauth2.GenerateVerifier()
	return config.AuthCodeURL(derive("state", attempt), oidc.Nonce(derive("nonce", attempt)), oauth2.S256ChallengeOption(attempt)), attempt, nil
}

// FinishOIDC signs in whoever the callback's query proves. Their account may be new, and in no organisation.
func (s *Service) FinishOIDC(ctx context.Context, client, attempt string, query url.Values) (Session, error) {
	switch {
	case attempt == "" || subtle.ConstantTimeCompare([]byte(query.Get("state")), []byte(derive("state", attempt))) == 0:
		return Session{}, refusal.SignedOut("This sign-in began in another browser, or took too long. Try again.")
	case query.Has("error"):
		return Session{}, refusal.SignedOut("Your sign-in provider did not let you in.")
	}
	if err := s.limits.take(s.Now(), bucket{callbacks, network(client)}); err != nil {
		return Session{}, err
	}
	provider, config, err := s.discover(ctx)
	if err != nil {
		return Session{}, err
	}
	who, err := s.identify(oidc.ClientContext(ctx, providerClient), provider, config, attempt, query.Get("code"))
	if err != nil {
		return Session{}, s.providerFailed(err)
	}
	user, err := s.Store.UserByIdentity(ctx, who, s.OpenSignUp, s.now())
	if err != nil {
		return Session{}, err
	}
	return s.start(ctx, client, user)
}

func (s *Service) identify(ctx context.Context, provider *oidc.Provider, config *oauth2.Config, attempt, code string) (who store.Identity, err error) {
	tokens, err := config.Exchange(ctx, code, oauth2.VerifierOption(attempt))
	if err != nil {
		return who, err
	}
	raw, _ := tokens.Extra("id_token").(string)
	id, err := provider.Verifier(&oidc.Config{ClientID: config.ClientID, Now: s.Now}).Verify(ctx, raw)
	if err != nil {
		return who, err
	}
	if id.Nonce != derive("nonce", attempt) || id.Subject == "" {
		return who, errors.New("the ID token has the wrong nonce, or no subject")
	}
	var claims oidc.UserInfo
	if err := id.Claims(&claims); err != nil {
		return who, err
	}
	// OIDC Core §5.4 lets a provider keep the address for its UserInfo endpoint.
	if claims.Email == "" && provider.UserInfoEndpoint() != "" {
		info, err := provider.UserInfo(ctx, oauth2.StaticTokenSource(tokens))
		if err != nil {
			return who, err
		}
		if info.Subject == id.Subject {
			claims = *info
		}
	}
	email, _ := cleanEmail(claims.Email) // a known identity needs none
	return store.Identity{Issuer: id.Issuer, Subject: id.Subject, Email: email, Verified: claims.EmailVerified}, nil
}
