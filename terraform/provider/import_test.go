package provider_test

import (
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ajar/test/rig"
)

func imports(pairs ...string) string {
	var blocks strings.Builder
	for _, pair := range pairs {
		to, id, _ := strings.Cut(pair, " ")
		fmt.Fprintf(&blocks, "import {\n to = %s\n id = %q\n}\n", to, id)
	}
	return blocks.String()
}

func TestTerraformCanWriteTheConfigurationOfWhatItImports(t *testing.T) {
	w := newWorkspace(t)
	w.apply(untidy)
	w.api(http.MethodPut, "/fleets/backup", `{cron: "30 2 * * *", zone: Europe/Berlin, depends_on: [web]}`)
	w.api(http.MethodPut, "/fleets/login", `targets: [{steps: [{url: "https://example.com/", keep: {t: json.t}}, {url: /me}]}]`)
	w.api(http.MethodPut, "/pages/team", `{"private": true, "site": {"components": [{"name": "a", "fleets": ["web"]}]}}`)
	w.api(http.MethodPost, "/regions", `{"name": "office"}`)
	w.api(http.MethodPut, "/fleets/web", strings.Replace(w.get("/fleets/web"), `"Accept":"text/html"`, "", 1))

	w.startAfresh()
	w.write(imports("ajar_fleet.web web", "ajar_fleet.login login", "ajar_timer.backup backup",
		"ajar_page.team team", "ajar_region.office office"))
	wantText(t, w.must("plan", "-generate-config-out=made.tf"), "5 to import, 0 to add, 0 to change, 0 to destroy")
	w.reapply()
	made, err := os.ReadFile(filepath.Join(w.dir, "made.tf"))
	rig.Check(t, err)
	wantText(t, string(made), "slo = 99.9 ", `depends_on_fleets = ["web"]`, "pinned = true", `t = "json.t"`)
}

func TestAGeneratedConfigurationErasesNoSecret(t *testing.T) {
	w := newWorkspace(t)
	w.api(http.MethodPut, "/fleets/web", `targets: [{url: "https://example.com/", headers: {X-Key: hush}}]`)
	w.write(imports("ajar_fleet.web web"))
	w.mustFail("plan -generate-config-out=made.tf", "would lose a secret", "targets[0].headers")
	w.mustFail("apply -auto-approve", "would lose a secret")
	wantText(t, w.get("/fleets/web"), "X-Key")

	const web = `resource "ajar_fleet" "web" {
  name    = "web"
  targets = [{ url = "https://example.com/", headers = %s }]
}`
	w.writeFile("made.tf", fmt.Sprintf(web, "{}"))
	w.reapply()
	wantNoText(t, w.get("/fleets/web"), "X-Key")

	// From here on the secrets are Terraform's own.
	for _, headers := range []string{`{ X-Key = "new" }`, "null"} {
		w.writeFile("made.tf", fmt.Sprintf(web, headers))
		w.reapply()
	}
	wantNoText(t, w.get("/fleets/web"), "X-Key")
}

func TestAnImportSendsItsSecretsOnceOrKeepsTheStoredOnes(t *testing.T) {
	w := newWorkspace(t)
	hook := rig.NewTarget(t).URL
	w.api(http.MethodPut, "/fleets/web", `targets: ["https://example.com/?key=hush-stored"]`)
	w.api(http.MethodPost, "/destinations", `{name: Chat, slack: "`+hook+`/hush-old"}`)
	w.api(http.MethodPost, "/destinations", `{name: kept, webhook: "`+hook+`/hush-kept", headers: {X-Key: hush-kept}}`)
	w.api(http.MethodPut, "/fleets/backup", `{period: 1d, token: hush-0123456789abcdef}`)
	w.write(imports("ajar_fleet.web web", "ajar_timer.backup backup",
		"ajar_destination.chat chat", "ajar_destination.kept kept") + `
resource "ajar_timer" "backup" {
  name   = "backup"
  period = "2d"
  token  = "(hidden)"
}
resource "ajar_destination" "kept" {
  name    = "kept"
  webhook = "(hidden)"
  headers = { X-Key = "(hidden)" }
  after   = "5m"
}
resource "ajar_fleet" "web" {
  name    = "web"
  title   = "Web"
  targets = [{ secret_url = "https://example.com/?key=(hidden)" }]
}
resource "ajar_destination" "chat" {
  name  = "Chat"
  slack = "` + hook + `/hush-new"
}`)
	plan := w.wantPlan("update ajar_destination.chat: slack", "update ajar_destination.kept: after",
		"update ajar_fleet.web: title", "update ajar_timer.backup: period")
	wantNoText(t, plan, "hush")
	w.reapply()
	unzipped, err := gzip.NewReader(strings.NewReader(w.operator.Export()))
	rig.Check(t, err)
	export, err := io.ReadAll(unzipped)
	rig.Check(t, err)
	for _, secret := range []string{"hush-stored", "hush-new", "/hush-kept", "hush-0123456789abcdef"} {
		if !strings.Contains(string(export), secret) {
			t.Errorf("the server lacks %s", secret)
		}
	}
}

func TestWhatExistsIsNeverOverwritten(t *testing.T) {
	w := newWorkspace(t)
	hook := rig.NewTarget(t).URL
	w.api(http.MethodPut, "/fleets/web", `targets: [theirs.example.com]`)
	w.api(http.MethodPost, "/destinations", `{name: theirs, slack: "`+hook+`"}`)
	w.api(http.MethodPost, "/regions", `{"name": "office"}`)
	w.write(`
resource "ajar_timer" "web" {
  name   = "web"
  period = "1h"
}
resource "ajar_destination" "chat" { slack = "` + hook + `" }
resource "ajar_region" "office" { name = "office" }`)
	w.mustFail("apply -auto-approve", "You have the fleet web already",
		"You have a destination at that address already",
		"The region office exists already", "import it")
	w.must("destroy", "-auto-approve")
	wantText(t, w.get("/fleets/web")+w.get("/destinations")+w.get("/regions"), "theirs.example.com", `"theirs"`, "office")

	w.mustFail("import ajar_timer.web web", "web is a fleet; import it as an ajar_fleet")
	w.mustFail("import ajar_timer.web wbe", `There is no fleet "wbe"`)
	w.mustFail("import ajar_destination.chat chat", `none has the id or the name "chat"`, "theirs")
	w.mustFail("import ajar_region.office moon", "non-existent")
}

func TestAnImportSaysWhoElseLooksAfterAFleet(t *testing.T) {
	w := newWorkspace(t)
	const file = "fleets: {web: {targets: [example.com]}}"
	w.api(http.MethodPut, "/config?scope=payments", file)
	w.write(`resource "ajar_fleet" "web" {
  name    = "web"
  targets = [{ url = "example.com" }]
}`)
	wantText(t, w.must("import", "ajar_fleet.web", "web"), "under the scope payments")
	w.wantNoChanges()
	w.must("state", "rm", "ajar_fleet.web")

	w.operator.Write("ajar.yaml", file)
	w.server.Restart()
	w.env = append(w.env, "AJAR_TOKEN="+w.operator.Must("token", "add", "main"))
	w.mustFail("import ajar_fleet.web web", "ajar release-file")
}
