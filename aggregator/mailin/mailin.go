// Package mailin takes timers' check-ins by mail to TOKEN@ any domain. It keeps no message
// and relays nothing.
package mailin

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"strings"
	"time"

	"github.com/emersion/go-smtp"

	"ajar/aggregator"
	"ajar/internal/connpool"
)

// The listener's limits.
const (
	maxRecipients   = 20
	maxMessageBytes = 10 << 20
	patience        = time.Minute
)

// Serve answers SMTP as the named host until ctx ends.
func Serve(ctx context.Context, listener net.Listener, name string, a *aggregator.Aggregator) error {
	server := smtp.NewServer(smtp.BackendFunc(func(c *smtp.Conn) (smtp.Session, error) {
		return &session{ctx: ctx, aggregator: a, conn: c.Conn()}, nil
	}))
	server.Domain = name
	server.MaxRecipients = maxRecipients
	server.MaxMessageBytes = maxMessageBytes
	server.ReadTimeout = patience
	server.WriteTimeout = patience
	server.ErrorLog = slog.NewLogLogger(a.Log.Handler(), slog.LevelDebug)
	defer context.AfterFunc(ctx, func() { _, _ = server.Close(), listener.Close() })()
	if err := server.Serve(listener); ctx.Err() == nil {
		return err
	}
	return nil
}

type session struct {
	ctx        context.Context
	aggregator *aggregator.Aggregator
	conn       net.Conn
	tokens     []string
}

func (s *session) Mail(string, *smtp.MailOptions) error { return nil }
func (s *session) Reset()                               { s.tokens = nil }
func (s *session) Logout() error                        { return nil }

func (s *session) Rcpt(to string, _ *smtp.RcptOptions) error {
	token, _, _ := strings.Cut(to, "@")
	if err := s.aggregator.HasTimer(token); err != nil {
		return reply(err)
	}
	connpool.Mark(s.conn, connpool.CheckIn)
	s.tokens = append(s.tokens, token)
	return nil
}

// Data checks in only for a whole message: some servers try a recipient just to see if it exists.
func (s *session) Data(message io.Reader) error {
	if _, err := io.Copy(io.Discard, message); err != nil {
		return err
	}
	for _, token := range s.tokens {
		if err := s.aggregator.CheckIn(s.ctx, token); err != nil {
			return reply(err)
		}
	}
	return nil
}

func reply(err error) error {
	if errors.Is(err, aggregator.ErrNoTimer) {
		return &smtp.SMTPError{Code: 550, EnhancedCode: smtp.EnhancedCode{5, 1, 1}, Message: "No timer has that token, and nothing is relayed"}
	}
	return &smtp.SMTPError{Code: 451, EnhancedCode: smtp.EnhancedCode{4, 3, 0}, Message: "The check-in could not be stored; try again"}
}
