package store

import (
	"context"
	"crypto/rand"

	"ajar/fleet"
	"ajar/internal/refusal"
)

// MostInvitations is how many invitations an organisation may have open.
const MostInvitations = 100

// Invitation offers the holder of its link a role, under one address.
type Invitation struct {
	ID string
	Membership
	Email   string
	Maker   UserID
	Expires fleet.Instant
	// Unsent is set in a list, if its mail has not gone out.
	Unsent UnsentLetter
}

// ErrNoInvitation refuses an invitation that is not open.
var ErrNoInvitation = refusal.NotFound("This invitation has been used, was withdrawn or has run out.")

// AddInvitation replaces any other to that address, fills in the id and returns the link's token.
func (s *Store) AddInvitation(ctx context.Context, i *Invitation, now fleet.Instant) (token string, err error) {
	i.ID = newID()
	token = rand.Text()
	return token, s.write(ctx, "making an invitation", func(q *queries) {
		q.lockPeople()
		q.holdRole(i.Org, i.Maker, Owner)
		if q.count(`members JOIN users ON id = user_id WHERE org_id = ? AND email = ?`, i.Org, i.Email) > 0 {
			q.fail(refusal.Conflict("%s is a member already.", i.Email))
		}
		q.run(`DELETE FROM invitations WHERE org_id = ? AND (email = ? OR expires_at <= ?)`, i.Org, i.Email, now)
		if q.count(`invitations WHERE org_id = ?`, i.Org) >= MostInvitations {
			q.fail(refusal.Forbidden("%d invitations are open, which is the most. Withdraw one first.", MostInvitations))
		}
		q.run(`INSERT INTO invitations (id, hash, org_id, email, role, maker, expires_at) VALUES (?, ?, ?, ?, ?, ?, ?)`,
			i.ID, HashToken(token), i.Org, i.Email, int(i.Role), i.Maker, i.Expires)
	})
}

func (q *queries) invitations(now fleet.Instant, where string, args ...any) (all []Invitation) {
	var i Invitation
	q.query(`SELECT invitations.id, org_id, slug, name, role, email, maker, expires_at FROM invitations JOIN orgs ON orgs.id = org_id
		WHERE expires_at > ? AND `+where+` ORDER BY email`, append([]any{now}, args...)...).
		each(func() { all = append(all, i) }, &i.ID, &i.Org, &i.Slug, &i.Name, &i.Role, &i.Email, &i.Maker, &i.Expires)
	return all
}

// Invitations lists an organisation's open invitations, by address.
func (s *Store) Invitations(ctx context.Context, org OrgID, now fleet.Instant) (all []Invitation, err error) {
	err = s.peek(ctx, "listing the invitations", func(q *queries) {
		all = q.invitations(now, `org_id = ?`, org)
		for i := range all {
			all[i].Unsent = q.unsentLetter(invitationLink, all[i].ID)
		}
	})
	return all, err
}

// InvitationByLink finds an open invitation, by the link that its maker was shown or one that was mailed.
func (s *Store) InvitationByLink(ctx context.Context, token string, now fleet.Instant) (found Invitation, err error) {
	err = s.peek(ctx, "reading an invitation", func(q *queries) {
		hash := HashToken(token)
		const byEitherLink = `(hash = ? OR invitations.id IN (SELECT user_id FROM links WHERE links.hash = ? AND purpose = ?))`
		all := q.invitations(now, byEitherLink, hash, hash, invitationLink)
		if len(all) > 0 {
			found = all[0]
		} else {
			q.fail(ErrNoInvitation)
		}
	})
	return found, err
}

// DeleteInvitation withdraws an invitation.
func (s *Store) DeleteInvitation(ctx context.Context, i Invitation) error {
	return s.write(ctx, "withdrawing an invitation", func(q *queries) { q.spend(i) })
}

func (q *queries) spend(i Invitation) {
	q.lockPeople()
	if q.run(`DELETE FROM invitations WHERE id = ?`, i.ID) == 0 {
		q.fail(ErrNoInvitation)
	}
}

// Accept spends an invitation on a user.
func (s *Store) Accept(ctx context.Context, i Invitation, user UserID, now fleet.Instant) error {
	return s.write(ctx, "accepting an invitation", func(q *queries) {
		q.spend(i)
		q.addMember(i.Org, user, i.Role, now)
	})
}

// Join spends an invitation on a new account.
func (s *Store) Join(ctx context.Context, i Invitation, passwordHash string, now fleet.Instant) (user User, err error) {
	err = s.write(ctx, "accepting an invitation", func(q *queries) {
		q.spend(i)
		user = q.addUser(Newcomer{Email: i.Email, PasswordHash: passwordHash}, now)
		q.addMember(i.Org, user.ID, i.Role, now)
	})
	return user, err
}
