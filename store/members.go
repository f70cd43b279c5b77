package store

import (
	"context"

	"ajar/fleet"
	"ajar/internal/refusal"
)

// MostFounded is how many organisations one user may have made.
const MostFounded = 3

// Member is a user in an organisation.
type Member struct {
	User     UserID
	Email    string
	Verified bool
	Role     Role
	Added    fleet.Instant
}

// Membership is an organisation, and a role in it.
type Membership struct {
	Org        OrgID
	Slug, Name string
	Role       Role
}

// Members lists an organisation's members, by address.
func (s *Store) Members(ctx context.Context, org OrgID) (members []Member, err error) {
	err = s.peek(ctx, "listing the members", func(q *queries) {
		var m Member
		q.query(`SELECT id, email, verified_at <> 0, role, members.added_at FROM members JOIN users ON id = user_id WHERE org_id = ? ORDER BY email`, org).
			each(func() { members = append(members, m) }, &m.User, &m.Email, &m.Verified, &m.Role, &m.Added)
	})
	return members, err
}

// VerifiedMembers lists the addresses that an organisation's members have proved.
func (s *Store) VerifiedMembers(ctx context.Context, org OrgID) (emails []string, err error) {
	members, err := s.Members(ctx, org)
	for _, m := range members {
		if m.Verified {
			emails = append(emails, m.Email)
		}
	}
	return emails, err
}

// Memberships lists a user's organisations, the oldest first.
func (s *Store) Memberships(ctx context.Context, user UserID) (all []Membership, err error) {
	err = s.peek(ctx, "listing a user's organisations", func(q *queries) { all = q.memberships(`user_id = ?`, user) })
	return all, err
}

func (q *queries) memberships(where string, args ...any) (all []Membership) {
	var m Membership
	q.query(`SELECT org_id, slug, name, role FROM members JOIN orgs ON id = org_id WHERE `+where+` ORDER BY org_id`, args...).
		each(func() { all = append(all, m) }, &m.Org, &m.Slug, &m.Name, &m.Role)
	return all
}

// addMember never lowers the role of one who is a member already.
func (q *queries) addMember(org OrgID, user UserID, role Role, now fleet.Instant) {
	q.run(`INSERT INTO members (org_id, user_id, role, added_at) VALUES (?, ?, ?, ?)
		ON CONFLICT (org_id, user_id) DO UPDATE SET role = excluded.role WHERE members.role < excluded.role`, org, user, int(role), now)
}

// Found makes an organisation that the user owns.
func (s *Store) Found(ctx context.Context, user User, team string, now fleet.Instant) (made Membership, err error) {
	err = s.write(ctx, "making an organisation", func(q *queries) {
		q.lockPeople()
		made = q.found(user, team, now)
	})
	return made, err
}

func (q *queries) found(user User, team string, now fleet.Instant) Membership {
	if q.count(`founders WHERE user_id = ?`, user.ID) >= MostFounded {
		q.fail(refusal.Forbidden("You have made %d organisations, which is the most. Delete one, or ask the operator.", MostFounded))
	}
	made := Membership{Slug: q.freeSlug(team), Name: team, Role: Owner}
	made.Org = q.addOrg(made.Slug, team)
	q.addMember(made.Org, user.ID, Owner, now)
	q.run(`INSERT INTO founders (org_id, user_id) VALUES (?, ?)`, made.Org, user.ID)
	q.audit(&Entry{Org: made.Org, At: now, Actor: user.Email, Action: "org.add", Subject: made.Slug})
	return made
}

func (q *queries) freeSlug(team string) string {
	slug := Slug(team)
	if q.slugTaken(slug) {
		slug += "-" + newID()[:6]
	}
	return slug
}

// SetRole changes a member's role, or with zero removes them.
func (s *Store) SetRole(ctx context.Context, org OrgID, user UserID, role Role) error {
	return s.ReplaceRole(ctx, org, user, 0, role)
}

// ReplaceRole is SetRole for a member who still has the role that the caller saw. With zero, any will do.
func (s *Store) ReplaceRole(ctx context.Context, org OrgID, user UserID, seen, role Role) error {
	return s.write(ctx, "changing a member", func(q *queries) {
		q.lockPeople()
		for _, current := range q.memberships(`org_id = ? AND user_id = ?`, org, user) {
			if seen != 0 && current.Role != seen && current.Role != role {
				q.fail(refusal.Conflict("Somebody has set their role to %s in the meantime, so it was not set to %s.", current.Role, role))
			}
		}
		q.setRole(org, user, role)
	})
}

// setRole also brings down what the member gave out, so that nothing outranks its maker.
func (q *queries) setRole(org OrgID, user UserID, role Role) {
	was := q.memberships(`org_id = ? AND user_id = ?`, org, user)
	switch {
	case len(was) == 0:
		q.fail(ErrNoMember)
	case was[0].Role == Owner && role < Owner && q.count(`members WHERE org_id = ? AND role = ?`, org, int(Owner)) == 1:
		q.fail(refusal.Conflict("%s would have no owner. Make somebody else an owner first, or delete the organisation.", was[0].Slug))
	}
	q.run(`UPDATE members SET role = ? WHERE org_id = ? AND user_id = ?`, int(role), org, user)
	q.run(`UPDATE tokens SET role = ? WHERE org_id = ? AND maker = ? AND role > ?`, int(role), org, user, int(role))
	q.run(`DELETE FROM members WHERE org_id = ? AND role = 0`, org)
	q.run(`DELETE FROM tokens WHERE org_id = ? AND role = 0`, org)
	if role < Owner {
		q.run(`DELETE FROM invitations WHERE org_id = ? AND maker = ?`, org, user)
	}
	if role == 0 {
		q.stopMailing(org, q.user(`id = ?`, user).Email)
	}
}

// ErrNoMember refuses a change to somebody who is not in the organisation.
var ErrNoMember = refusal.NotFound("There is no such member.")

// holdRole fails if the organisation has gone, or the maker's role, since it was checked. It needs lockPeople.
func (q *queries) holdRole(org OrgID, maker UserID, role Role) {
	if q.count(`orgs WHERE id = ? AND deleted_at = 0`, org) == 0 || maker != "" && q.count(`members WHERE org_id = ? AND user_id = ? AND role >= ?`, org, maker, int(role)) == 0 {
		q.fail(refusal.Forbidden("That needs the %s role.", role))
	}
}

// forgetPeople deletes an organisation's members, invitations and tokens. Accounts stay.
func (q *queries) forgetPeople(org OrgID) {
	for _, table := range []string{"members", "founders", "invitations", "tokens"} {
		q.run(`DELETE FROM `+table+` WHERE org_id = ?`, org)
	}
}
