//go:build drill && linux

package drill_test

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"

	"ajar/test/pgtest"
	"ajar/test/rig"
)

// daemon runs a program until the test ends, with a folder and a configuration file of its
// own as the last argument. The configuration says DIR for the folder.
func daemon(t *testing.T, address, config, program string, args ...string) (dir string) {
	path, err := exec.LookPath(program)
	if err != nil {
		path, err = exec.LookPath("/usr/sbin/" + program)
		if err != nil {
			pgtest.Missing(t, program+" is not installed")
		}
	}
	dir, err = os.MkdirTemp("", "ajar-"+program+"-") // t.TempDir is closed to other users
	rig.Check(t, err)
	t.Cleanup(func() { os.RemoveAll(dir) })
	rig.Check(t, pgtest.HandOver(dir))
	file := filepath.Join(dir, "config")
	rig.Check(t, os.WriteFile(file, []byte(strings.ReplaceAll(config, "DIR", dir)), 0o644))
	command := pgtest.Command(path, append(args, file)...)
	rig.Check(t, command.Start())
	t.Cleanup(func() {
		_ = command.Process.Kill()
		_ = command.Wait()
	})
	rig.Await(t, program+" to listen", func() bool {
		conn, err := net.Dial("tcp", address)
		return err == nil && conn.Close() == nil
	})
	return dir
}

func startPgBouncer(t *testing.T, cluster *pgtest.Cluster) (url string) {
	address := rig.FreeAddress(t)
	_, port, _ := net.SplitHostPort(address)
	daemon(t, address, fmt.Sprintf(`[databases]
postgres = host=127.0.0.1 port=%d user=ajar
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %s
unix_socket_dir =
auth_type = any
pool_mode = transaction
`, cluster.Port, port), "pgbouncer")
	return "postgres://ajar@" + address + "/postgres?sslmode=disable"
}

const nginxConfig = `daemon off; master_process off; pid DIR/pid; error_log DIR/errors;
events {}
http {
    client_body_temp_path DIR/1; proxy_temp_path DIR/2; fastcgi_temp_path DIR/3;
    uwsgi_temp_path DIR/4; scgi_temp_path DIR/5;
    log_format outcome '$status $request';
    access_log DIR/access outcome;
    upstream ajar {
        server %s max_fails=0;
        server %s max_fails=0;
    }
    server {
        listen %s;
        proxy_connect_timeout 2s;
        proxy_set_header Host $http_host;
        proxy_set_header X-Forwarded-For $proxy_add_x_forwarded_for;
        location / { proxy_pass http://ajar; }
        location /probe/ {
            proxy_pass http://ajar;
            client_max_body_size 16m;
            proxy_next_upstream error timeout non_idempotent;
        }
    }
}
`

func TestRestartsBehindNginx(t *testing.T) {
	cluster := pgtest.StartCluster(t)
	in := install(t, "AJAR_DB="+startPgBouncer(t, cluster), "")
	urls := in.serve(2)
	front := rig.FreeAddress(t)
	logs := daemon(t, front, fmt.Sprintf(nginxConfig, strings.TrimPrefix(urls[0], "http://"),
		strings.TrimPrefix(urls[1], "http://"), front), "nginx", "-c")
	in.probe("http://" + front)

	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	var visitors sync.WaitGroup
	var failed atomic.Int64
	for _, path := range []string{"/", "/status.json", "/badge/steady-0/status.svg"} {
		visitors.Go(func() {
			for ctx.Err() == nil {
				response := rig.Fetch(http.MethodGet, "http://"+front+path, nil, "")
				if response.Status != http.StatusOK || !strings.Contains(response.Body, "steady-0") ||
					strings.Contains(response.Body, `"stale":true`) {
					failed.Add(1)
				}
			}
		})
	}
	const restarts = 8
	for i := range restarts {
		a := in.aggregators[i%2]
		a.Signal(syscall.SIGTERM)
		if code := a.Wait(); code != 0 {
			t.Errorf("exit code %d", code)
		}
		a.Restart()
	}
	stop()
	visitors.Wait()

	access, err := os.ReadFile(filepath.Join(logs, "access"))
	rig.Check(t, err)
	log := string(access)
	failures := int(failed.Load()) + strings.Count("\n"+log, "\n5")
	measured(t, "%d restarts, through PgBouncer: %d requests, %d of them uploads, %d failed", restarts,
		strings.Count(log, "\n"), strings.Count(log, " POST "), failures)
	if failures > 0 {
		t.Fail()
	}
	in.audit("pgx", cluster.URL("postgres"))
}
