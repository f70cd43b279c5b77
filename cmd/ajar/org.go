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
	Quota  orgQuota  `cmd:"" help:"Show or change an organisation's quota."`
}

// orgArgument names the organisation that a command is for.
type orgArgument struct {
	Org string `arg:"" help:"The organisation's slug. The operator's own is main."`
}

func (a orgArgument) asOperator(ctx context.Context, accounts *account.Service, work func(*account.Service, account.Access) error) error {
	access, err := accounts.AsOperator(ctx, a.Org)
	if err != nil {
		return err
	}
	return work(accounts, access)
}

type orgAdd struct {
	Name  string `arg:"" help:"Its name, from which its slug is made."`
	Owner string `placeholder:"EMAIL" help:"Also print a link that makes this person its owner."`
	linkFlags
	storageFlags
}

func (c *orgAdd) Run(ctx context.Context) error {
	return c.withAnyStore(ctx, func(db *store.Store) error {
		slug, link, err := c.accounts(db).AddOperatorsOrg(ctx, c.Name, c.Owner)
		if err != nil {
			return err
		}
		tell("Added organisation %s. Its status page at /s/%[1]s/ is private until a member publishes it.", slug)
		if link != "" {
			tell("Give its owner this link, which works once, within a week: %s", link)
		}
		_, err = fmt.Println(slug)
		return err
	})
}

type orgFree struct {
	Address string `arg:"" help:"A page's slug, a custom domain or a timer's token."`
	storageFlags
}

func (c *orgFree) Run(ctx context.Context) error {
	return c.withStore(ctx, func(db *store.Store) error {
		service := &manage.Service{Store: db, Now: time.Now}
		if err := service.FreeAddress(ctx, c.Address); err != nil {
			return err
		}
		tell("It is free. Old links to it will lead to whoever takes it.")
		return nil
	})
}

type orgInvite struct {
	orgArgument
	Email string `arg:"" help:"The new owner's address."`
	linkFlags
	storageFlags
}

func (c *orgInvite) Run(ctx context.Context) error {
	return c.withStore(ctx, func(db *store.Store) error {
		return c.asOperator(ctx, c.accounts(db), func(accounts *account.Service, access account.Access) error {
			invited, err := accounts.Invite(ctx, "", access, c.Email, store.Owner)
			if err != nil {
				return err
			}
			tell("Give this link to %s alone. It works once, within a week.", invited.Email)
			_, err = fmt.Println(invited.Link)
			return err
		})
	})
}

type orgList struct {
	storageFlags
}

func (c *orgList) Run(ctx context.Context) error {
	return c.withStore(ctx, func(db *store.Store) error {
		orgs, err := db.Orgs(ctx)
		if err != nil {
			return err
		}
		return printOrgs(ctx, db, orgs...)
	})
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
		rows = append(rows, []string{org.Slug, org.Name, strconv.Itoa(len(members)),
			fmt.Sprintf("%d of %d", used.Fleets, org.Quota.Fleets), fmt.Sprintf("%d of %d", used.Doors, org.Quota.Doors), fleet.Lasting(org.Quota.Interval)})
	}
	return printTable(rows)
}

type orgQuota struct {
	orgArgument
	Fleets   *int      `env:"AJAR_QUOTA_FLEETS" placeholder:"N" help:"The most fleets and timers."`
	Doors    *int      `env:"AJAR_QUOTA_DOORS" placeholder:"N" help:"The most doors."`
	Interval *duration `env:"AJAR_QUOTA_INTERVAL" placeholder:"TIME" help:"The shortest interval."`
	storageFlags
}

func (c *orgQuota) Run(ctx context.Context) error {
	// To the service, zero means "leave it as it is".
	if isZero(c.Fleets) || isZero(c.Doors) || isZero(c.Interval) {
		return errors.New("a quota cannot be zero")
	}
	quota := store.Quota{Fleets: orZero(c.Fleets), Doors: orZero(c.Doors), Interval: time.Duration(orZero(c.Interval))}
	return c.withStore(ctx, func(db *store.Store) error {
		return c.asOperator(ctx, linkFlags{}.accounts(db), func(_ *account.Service, access account.Access) error {
			if quota != (store.Quota{}) {
				if _, err := (&manage.Service{Store: db, Now: time.Now}).SetQuota(ctx, access.Org, quota); err != nil {
					return err
				}
			}
			org, err := db.Org(ctx, access.Org)
			if err != nil {
				return err
			}
			return printOrgs(ctx, db, org)
		})
	})
}

func isZero[T int | duration](flag *T) bool { return flag != nil && *flag == 0 }

func orZero[T int | duration](flag *T) T { return *cmp.Or(flag, new(T)) }
