package e2e_test

import (
	"testing"

	"ajar/test/rig"
)

func TestPrintedLinksLeadToTheServer(t *testing.T) {
	t.Parallel()
	operator := rig.NewMachine(t)
	operator.Must("migrate", "--create")
	wantExit(t, operator.Run("org", "add", "early", "--owner", "ann@example.org"), 0, "the link assumes")
	server := operator.Serve()
	wantExit(t, operator.Run("org", "add", "shop", "--owner", "ann@example.org"), 0, server.URL+"/app/invite/")
	invite := []string{"org", "invite", "shop", "bo@example.org"}
	wantExit(t, operator.Run(invite...), 0, server.URL+"/app/invite/")
	wantExit(t, operator.Run(append(invite, "--url", "https://ajar.test")...), 0, "https://ajar.test/app/invite/")
}
