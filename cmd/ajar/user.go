package main

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"ajar/account"
	"ajar/store"
)

type userCommands struct {
	List         userList         `cmd:"" help:"List the accounts."`
	Reset        userReset        `cmd:"" help:"Print a link with which a user chooses a new password."`
	ResetFactors userResetFactors `cmd:"" help:"Remove the passkeys, app and recovery codes of a user who has lost them."`
}

// linkFlags are for a command that prints a link.
type linkFlags struct {
	URL string `name:"url" placeholder:"URL" help:"Ajar's public address, for the link. Without this, it is the one that ajar serve last had with this data folder."`
	storageFlags
}

func (f *linkFlags) Validate() error {
	_, err := parsePublicURL(f.URL)
	return err
}

// address is where links start.
func (f *linkFlags) address() string {
	if known := cmp.Or(f.URL, f.storage().Address()); known != "" {
		return known
	}
	const usual = "http://127.0.0.1:8080"
	printInfo("No server has run with this data folder, so the link assumes %s. --url gives another address.", usual)
	return usual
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
	rows := [][]string{{"USER", "VERIFIED", "LAST SIGN-IN", "SECOND FACTOR", "ORGANISATIONS"}}
	for _, user := range users {
		memberships, err := db.Memberships(ctx, user.ID)
		if err != nil {
			return err
		}
		var orgs []string
		for _, m := range memberships {
			orgs = append(orgs, fmt.Sprintf("%s (%s)", m.Slug, m.Role))
		}
		factor := "no"
		if user.HasFactor {
			factor = "yes"
		}
		rows = append(rows, []string{
			user.Email, formatTime(user.Verified, "no"), formatTime(user.SignedIn, "never"), factor,
			strings.Join(orgs, ", "),
		})
	}
	return printTable(rows)
}

type userReset struct {
	Email string `arg:"" help:"The user's address."`
	linkFlags
}

func (c *userReset) Run(ctx context.Context, db *store.Store) error {
	link, err := newAccounts(db, c.address()).ResetLink(ctx, c.Email)
	if err != nil {
		return err
	}
	printInfo("Give this link to its user alone. It works once, within a day.")
	_, err = fmt.Println(link)
	return err
}

type userResetFactors struct {
	Email string `arg:"" help:"The user's address."`
	storageFlags
}

func (c *userResetFactors) Run(ctx context.Context, db *store.Store) error {
	if err := newAccounts(db, "").ResetFactors(ctx, c.Email); err != nil {
		return err
	}
	printInfo("They are signed out everywhere, and can sign in with no second factor. " +
		"Where one is required, they and their API tokens are kept out until they add one.")
	return nil
}

type orgSecondFactor struct {
	orgArgument
	Setting string `arg:"" enum:"required,optional" help:"Either required or optional."`
	storageFlags
}

func (c *orgSecondFactor) Run(ctx context.Context, db *store.Store, access account.Access) error {
	if err := newAccounts(db, "").RequireFactor(ctx, access, c.Setting == "required"); err != nil {
		return err
	}
	printInfo("A second factor is %s in %s. `ajar user list` shows who has one.", c.Setting, access.Slug)
	return nil
}
