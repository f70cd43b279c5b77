package prober_test

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgproto3"

	"ajar/fleet"
	"ajar/simnet"
	"ajar/test/pgtest"
)

const (
	badTLS = "2 closed:tls " + alpha
	hba    = `host all ajar 127.0.0.1/32 trust
host all hashed 127.0.0.1/32 md5
host all bare 127.0.0.1/32 password
hostnossl all clear 127.0.0.1/32 trust
hostssl all secure 127.0.0.1/32 trust
host all shop,odd,full 127.0.0.1/32 scram-sha-256
`
	roles = `CREATE USER shop PASSWORD 'hunter2'; CREATE USER odd PASSWORD E'p\u00e4ss\u0007@word';
CREATE USER "full" PASSWORD 'hunter2' CONNECTION LIMIT 0; CREATE USER bare PASSWORD 'hunter2';
CREATE USER clear; CREATE USER secure; SET password_encryption = md5; CREATE USER hashed PASSWORD 'hunter2'`
)

// database is a real PostgreSQL, behind port 5432 of www.shop.test.
type database struct {
	*pgtest.Cluster
	t *testing.T
}

func (r *rig) startPostgres() database {
	db := database{Cluster: pgtest.StartCluster(r.t, "fsync = off"), t: r.t}
	pgtest.Server(db.URL("postgres")).Exec(r.t, roles)
	r.www.Serve(5432, func(client net.Conn) {
		server, err := net.Dial("tcp", fmt.Sprint("127.0.0.1:", db.Port))
		if err != nil {
			return
		}
		go func() {
			defer server.Close()
			_, _ = io.Copy(server, client)
		}()
		_, _ = io.Copy(client, server)
	})
	db.restartWith(map[string]string{"pg_hba.conf": hba})
	return db
}

func (db database) restartWith(files map[string]string) {
	db.t.Helper()
	err := db.Crash()
	for name, text := range files {
		path := filepath.Join(db.Dir, name)
		err = errors.Join(err, os.WriteFile(path, []byte(text), 0o600), pgtest.HandOver(path))
	}
	if err := errors.Join(err, db.Start()); err != nil {
		db.t.Fatal(err)
	}
}

func (db database) serveTLS(c *tls.Certificate) {
	db.restartWith(map[string]string{
		"server.crt": simnet.CertificatePEM(c), "server.key": simnet.KeyPEM(c), "postgresql.auto.conf": "ssl = on",
	})
}

func postgres(user, rest string) *fleet.Fleet {
	return fleetOf("postgres://" + user + "@www.shop.test/" + rest)
}

func TestPostgreSQL(t *testing.T) {
	r := newLoneRig(t).asTenant()
	db := r.startPostgres()
	// None of this may be read: it would sign in where the target cannot, or stop every sign-in.
	t.Setenv("PGPASSWORD", "hunter2")
	t.Setenv("PGSERVICE", "missing")
	stranger := fleetOf("postgres://www.shop.test")
	shop := postgres("shop:hunter2", "postgres")

	r.expect(stranger, bothOpen)
	r.expect(shop, bothOpen)
	r.expect(postgres("hashed:hunter2", "postgres"), bothOpen)
	r.expect(postgres("odd:p%C3%A4ss%07%40word", "postgres"), bothOpen)
	r.mentions(r.expect(postgres("shop", "postgres"), bothReply), "asks for a password, and the target has none")
	wrong := postgres("shop:hunter3", "postgres")
	r.steady(wrong, r.expect(wrong, bothReply), 1)
	r.mentions(r.expect(postgres("shop:hunter2", "gone"), bothReply), "3D000")
	r.mentions(r.expect(postgres("full:hunter2", "postgres"), bothReply), "too many connections")
	r.mentions(r.expect(postgres("unlisted", "postgres"), "2 unknown:database_refused "+alpha), "pg_hba.conf")
	r.mentions(r.expect(postgres("shop:hunter2", "postgres?sslmode=require"), badTLS), "does not offer TLS")
	r.expect(postgres("bare:hunter2", "postgres"), "2 unknown:password_withheld "+alpha)
	r.expect(postgres("bare:hunter2", "postgres?sslmode=disable"), bothOpen)

	private := simnet.NewAuthority()
	db.serveTLS(private.Issue(10*fleet.Day, "db.internal"))
	if found := r.expect(postgres("secure", "postgres"), bothOpen); len(found.Certificates) != 1 {
		t.Errorf("the certificates are %v", found.Certificates)
	}
	r.expect(postgres("clear", "postgres"), bothOpen)
	r.expect(postgres("shop:hunter2", "postgres?sslmode=require"), bothOpen)
	r.expect(postgres("bare:hunter2", "postgres"), "2 unknown:password_withheld "+alpha)
	for query, want := range map[string][2]string{
		"?sslmode=verify-ca":   {badTLS, bothOpen},
		"?sslmode=verify-full": {badTLS, badTLS},
		"":                     {bothOpen, badTLS},
	} {
		f := postgres("shop:hunter2", "postgres"+query)
		r.expect(f, want[0])
		f.Targets[0].CA = private.PEM()
		r.expect(f, want[1])
	}

	db.serveTLS(r.CA.Issue(10*fleet.Day, "www.shop.test"))
	r.expect(postgres("shop:hunter2", "postgres?sslmode=verify-full"), bothOpen)
	r.expect(postgres("bare:hunter2", "postgres"), bothOpen)

	// A standby that takes no queries stays as every server is while it starts.
	// Set any earlier, hot_standby would have pg_ctl stop waiting as soon as recovery began.
	db.restartWith(map[string]string{"standby.signal": "", "postgresql.auto.conf": "hot_standby = off"})
	r.mentions(r.expect(stranger, bothReply), "57P03")
	r.mentions(r.expect(shop, bothReply), "the database system is")
}

func TestOtherServersAreNotPostgreSQL(t *testing.T) {
	t.Parallel()
	for _, banner := range []string{
		"SSH-2.0-OpenSSH_9.9\r\n", "HTTP/1.1 400 Bad Request\r\n\r\n", "NOPE, not here", "",
	} {
		t.Run(banner, func(t *testing.T) {
			r := newRig(t)
			r.www.Serve(5432, func(conn net.Conn) {
				_, _ = io.WriteString(conn, banner)
				_, _ = io.Copy(io.Discard, conn)
			})
			r.mentions(r.expect(hurried(fleetOf("postgres://www.shop.test")), bothReply), "answer as PostgreSQL")
		})
	}
}

func TestADatabaseCannotAskForEndlessHashing(t *testing.T) {
	r := newRig(t)
	r.www.Serve(5432, func(conn net.Conn) {
		backend := pgproto3.NewBackend(conn, conn)
		_, _ = backend.ReceiveStartupMessage()
		backend.Send(&pgproto3.AuthenticationSASL{AuthMechanisms: []string{"SCRAM-SHA-256"}})
		_ = backend.Flush()
		_ = backend.SetAuthType(pgproto3.AuthTypeSASL)
		message, _ := backend.Receive()
		_, nonce, _ := strings.Cut(string(message.(*pgproto3.SASLInitialResponse).Data), "r=")
		backend.Send(&pgproto3.AuthenticationSASLContinue{Data: []byte("r=" + nonce + "x,s=c2FsdA==,i=2000000000")})
		_ = backend.Flush()
	})
	r.expect(postgres("shop:hunter2", "?sslmode=disable"), "2 unknown:sign_in_method "+alpha)
}
