package outbox

import (
	"context"
	"net"
	"time"

	"ajar/alert"
	"ajar/fleet"
)

// Senders keeps what members name apart from what the operator's file does.
type Senders struct {
	// Operator may reach any address, and Tenant only those that its dialler allows.
	Operator, Tenant *alert.Sender
}

// NewSenders returns senders that share a mail server, which may be nil.
func NewSenders(mail *alert.Mailer, guarded func(ctx context.Context, network, address string) (net.Conn, error)) Senders {
	return Senders{
		Operator: &alert.Sender{Client: alert.NewClient(nil), Mail: mail, Now: time.Now},
		Tenant:   &alert.Sender{Client: alert.NewClient(guarded), Mail: mail, Now: time.Now},
	}
}

// Send makes one attempt, through the sender that the destination's origin calls for.
func (s Senders) Send(ctx context.Context, to fleet.Destination, event fleet.Event) error {
	if to.FromFile {
		return s.Operator.Send(ctx, to, event)
	}
	return s.Tenant.Send(ctx, to, event)
}
