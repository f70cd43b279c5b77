package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"time"

	"ajar/account"
	"ajar/fleet"
	"ajar/manage"
	"ajar/store"
)

type orgCommands struct {
	Add    orgAdd    `cmd:"" help:"Add an organisation and print its slug."`
	Free   orgFree   `cmd:"" help:"Let anybody have the address of a deleted organisation, page or timer."`
	Invite orgInvite `cmd:"" help:"Print a link that makes somebody an organisation's owner."`
	List   orgList   `cmd:"" help:"List the organisations and their quotas."`
	Move   orgMove   `cmd:"" help:"Change an organisation's slug. Its old addresses go on working."`
	Quota  orgQuota  `cmd:"" help:"Show or change an organisation's quota."`

	SecondFactor orgSecondFactor `cmd:"" help:"Say whether an organisation's members need a second factor."`
}

// orgArgument names the organisation that a command is for.
type orgArgument struct {
	Org string `arg:"" help:"The organisation's slug. The operator's own is main."`
}

// ProvideAccess gives Run the operator's access to the organisation.
func (a orgArgument) ProvideAccess(ctx context.Context, db *store.Store) (account.Access, error) {
	return newAccounts(db, "").AsOperator(ctx, a.Org)
}

type orgAdd struct {
	Name  string `arg:"" help:"Its name."`
	Slug  string `env:"AJAR_ORG_SLUG" placeholder:"SLUG" help:"Its name in addresses. Without this, one is made from its name."`
	Owner string `placeholder:"EMAIL" help:"Also print a link that makes this person its owner."`
	linkFlags
}

func (c *orgAdd) Run(ctx context.Context, db *store.Store) error {
	accounts := newAccounts(db, "")
	if c.Owner != "" {
		accounts.URL = c.address()
	}
	slug, link, err := accounts.AddOperatorsOrg(ctx, account.Team{Name: c.Name, Slug: c.Slug}, c.Owner)
	if err != nil {
		return err
	}
	printInfo("Added organisation %s. Its status page at /s/%[1]s/ is private until a member publishes it.", slug)
	if link != "" {
		printInfo("Give its owner this link, which works once, within a week: %s", link)
	}
	_, err = fmt.Println(slug)
	return err
}

type orgMove struct {
	orgArgument
	Slug string `arg:"" help:"The new slug."`
	storageFlags
}

func (c *orgMove) Run(ctx context.Context, db *store.Store, access account.Access) error {
	caller := newService(db).As(access.Org, access.Actor, access.Role)
	if err := caller.MovePage(ctx, access.Slug, c.Slug); err != nil {
		return err
	}
	printInfo("Its status page is now at /s/%s/.", c.Slug)
	return nil
}

type orgFree struct {
	Address string `arg:"" help:"A page's slug, a custom domain or a timer's token."`
	storageFlags
}

func (c *orgFree) Run(ctx context.Context, db *store.Store) error {
	if err := newService(db).FreeAddress(ctx, c.Address); err != nil {
		return err
	}
	printInfo("It is free. Old links to it will lead to whoever takes it.")
	return nil
}

type orgInvite struct {
	orgArgument
	Email string `arg:"" help:"The new owner's address."`
	linkFlags
}

func (c *orgInvite) Run(ctx context.Context, db *store.Store, access account.Access) error {
	invited, err := newAccounts(db, c.address()).Invite(ctx, "", access, c.Email, store.Owner)
	if err != nil {
		return err
	}
	printInfo("Give this link to %s alone. It works once, within a week.", invited.Email)
	_, err = fmt.Println(invited.Link)
	return err
}

type orgList struct {
	storageFlags
}

func (c *orgList) Run(ctx context.Context, db *store.Store) error {
	orgs, err := db.Orgs(ctx)
	if err != nil {
		return err
	}
	return printOrgs(ctx, db, orgs...)
}

func printOrgs(ctx context.Context, db *store.Store, orgs ...store.Org) error {
	rows := [][]string{{"ORGANISATION", "NAME", "MEMBERS", "FLEETS", "DOORS", "SHORTEST INTERVAL"}}
	for _, org := range orgs {
		members, err := db.Members(ctx, org.ID)
		if err != nil {
			return err
		}
		fleets, err := db.Fleets(ctx, org.ID)
		if err != nil {
			return err
		}
		used := manage.UsageOf(slices.DeleteFunc(fleets, store.FleetRecord.Removed))
		rows = append(rows, []string{
			org.Slug, org.Name, strconv.Itoa(len(members)),
			fmt.Sprintf("%d of %d", used.Fleets, org.Quota.Fleets),
			fmt.Sprintf("%d of %d", used.Doors, org.Quota.Doors),
			fleet.FormatDuration(org.Quota.Interval),
		})
	}
	return printTable(rows)
}

type orgQuota struct {
	orgArgument
	Fleets      *int      `env:"AJAR_QUOTA_FLEETS" placeholder:"N" help:"The most fleets and timers."`
	Doors       *int      `env:"AJAR_QUOTA_DOORS" placeholder:"N" help:"The most doors."`
	Interval    *duration `env:"AJAR_QUOTA_INTERVAL" placeholder:"TIME" help:"The shortest interval."`
	Subscribers *int      `env:"AJAR_QUOTA_SUBSCRIBERS" placeholder:"N" help:"The most subscribers that it may import, who are then sent to without having confirmed."`
	storageFlags
}

func (c *orgQuota) Run(ctx context.Context, db *store.Store, access account.Access) error {
	// To the service, zero means "leave it as it is".
	if isZero(c.Fleets) || isZero(c.Doors) || isZero(c.Interval) || isZero(c.Subscribers) {
		return errors.New("a quota cannot be zero")
	}
	quota := store.Quota{Fleets: orZero(c.Fleets), Doors: orZero(c.Doors), Interval: time.Duration(orZero(c.Interval))}
	quota.Subscribers = orZero(c.Subscribers)
	if quota != (store.Quota{}) {
		if _, err := newService(db).SetQuota(ctx, access.Org, quota); err != nil {
			return err
		}
	}
	org, err := db.Org(ctx, access.Org)
	if err != nil {
		return err
	}
	return printOrgs(ctx, db, org)
}

func isZero[T int | duration](flag *T) bool { return flag != nil && *flag == 0 }

func orZero[T int | duration](flag *T) T { return *cmp.Or(flag, new(T)) }
