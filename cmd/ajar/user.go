package main

import (
	"context"
	"fmt"
	"strings"
	"time"

	"ajar/account"
	"ajar/store"
)

type userCommands struct {
	List  userList  `cmd:"" help:"List the accounts."`
	Reset userReset `cmd:"" help:"Print a link with which a user chooses a new password."`
}

type linkFlags struct {
	URL string `name:"url" default:"http://127.0.0.1:8080" placeholder:"URL" help:"Ajar's public address, for the link (${default})."`
}

func (f linkFlags) Validate() error {
	_, err := parsePublicURL(f.URL)
	return err
}

// newAccounts makes links under publicURL, which commands that make none leave empty.
func newAccounts(db *store.Store, publicURL string) *account.Service {
	return &account.Service{Store: db, URL: publicURL, Now: time.Now}
}

type userList struct {
	storageFlags
}

func (c *userList) Run(ctx context.Context, db *store.Store) error {
	users, err := db.Users(ctx)
	if err != nil {
		return err
	}
	rows := [][]string{{"USER", "VERIFIED", "LAST SIGN-IN", "ORGANISATIONS"}}
	for _, user := range users {
		memberships, err := db.Memberships(ctx, user.ID)
		if err != nil {
			return err
		}
		var orgs []string
		for _, m := range memberships {
			orgs = append(orgs, fmt.Sprintf("%s (%s)", m.Slug, m.Role))
		}
		rows = append(rows, []string{
			user.Email, formatTime(user.Verified, "no"), formatTime(user.SignedIn, "never"), strings.Join(orgs, ", "),
		})
	}
	return printTable(rows)
}

type userReset struct {
	Email string `arg:"" help:"The user's address."`
	linkFlags
	storageFlags
}

func (c *userReset) Run(ctx context.Context, db *store.Store) error {
	link, err := newAccounts(db, c.URL).ResetLink(ctx, c.Email)
	if err != nil {
		return err
	}
	printInfo("Give this link to its user alone. It works once, within a day.")
	_, err = fmt.Println(link)
	return err
}
