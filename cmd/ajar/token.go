package main

import (
	"cmp"
	"context"
	"fmt"

	"ajar/account"
	"ajar/store"
)

type tokenCommands struct {
	Add    tokenAdd    `cmd:"" help:"Make an API token and print it."`
	List   tokenList   `cmd:"" help:"List an organisation's API tokens."`
	Revoke tokenRevoke `cmd:"" help:"End an API token."`
}

type tokenAdd struct {
	orgArgument
	Name     string `env:"AJAR_TOKEN_NAME" default:"command line" placeholder:"NAME" help:"What the audit log calls it."`
	ReadOnly bool   `xor:"role" help:"Let it only read."`
	Owner    bool   `xor:"role" env:"AJAR_TOKEN_OWNER" help:"Let it also manage members and tokens, export and delete the organisation."`
	creatingStorageFlags
}

func (c *tokenAdd) role() store.Role {
	switch {
	case c.ReadOnly:
		return store.Viewer
	case c.Owner:
		return store.Owner
	}
	return store.Editor
}

func (c *tokenAdd) Run(ctx context.Context, db *store.Store, access account.Access) error {
	token, secret, err := newAccounts(db, "").AddToken(ctx, access, c.Name, c.role())
	if err != nil {
		return err
	}
	printInfo("Made token %s for %s, as %s. It is shown only now.", token.ID, access.Slug, token.In.Role)
	_, err = fmt.Println(secret)
	return err
}

type tokenList struct {
	orgArgument
	storageFlags
}

func (c *tokenList) Run(ctx context.Context, db *store.Store, access account.Access) error {
	tokens, err := newAccounts(db, "").Tokens(ctx, access)
	if err != nil {
		return err
	}
	rows := [][]string{{"ID", "NAME", "ROLE", "MADE BY", "MADE"}}
	for _, t := range tokens {
		maker := cmp.Or(t.MakerEmail, "operator")
		rows = append(rows, []string{t.ID, t.Name, t.In.Role.String(), maker, formatTime(t.Added, "")})
	}
	return printTable(rows)
}

type tokenRevoke struct {
	orgArgument
	ID string `arg:"" name:"id" help:"The token's id, from the list."`
	storageFlags
}

func (c *tokenRevoke) Run(ctx context.Context, db *store.Store, access account.Access) error {
	return newAccounts(db, "").RevokeToken(ctx, access, c.ID)
}
