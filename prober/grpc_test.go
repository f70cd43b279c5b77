package prober_test

import (
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"ajar/fleet"
	"ajar/simnet"
)

// asTenant runs the rig's rounds under the guard and the budgets.
func (r *rig) asTenant() *rig {
	r.tenant = 7
	r.options.AllowNet = simnet.Ranges
	return r
}

// intercepting is a server's option to fail each call for which refuse gives an error.
func intercepting(refuse func(context.Context) error) grpc.ServerOption {
	return grpc.UnaryInterceptor(
		func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, next grpc.UnaryHandler) (any, error) {
			if err := refuse(ctx); err != nil {
				return nil, err
			}
			return next(ctx, request)
		})
}

func TestGRPCIsOpenWhenItIsServing(t *testing.T) {
	r := newRig(t).asTenant()
	check := health.NewServer()
	check.SetServingStatus("shop.Orders", grpc_health_v1.HealthCheckResponse_SERVING)
	r.www.ServeGRPC(50051, check)
	r.www.ServeGRPC(443, check, grpc.Creds(credentials.NewTLS(r.www.TLSConfig())))
	r.expect(fleetOf("grpc://www.shop.test:50051"), bothOpen)
	orders := fleetOf("grpcs://www.shop.test/shop.Orders")
	if found := r.expect(orders, bothOpen); len(found.Certificates) != 1 {
		t.Errorf("the certificates are %v", found.Certificates)
	}
	r.mentions(r.expect(fleetOf("grpcs://www.shop.test/shop.Carts"), bothReply), `knows no service "shop.Carts"`)
	check.SetServingStatus("shop.Orders", grpc_health_v1.HealthCheckResponse_NOT_SERVING)
	found := r.expect(orders, bothReply)
	r.mentions(found, "answered the health check with NOT_SERVING")
	r.steady(orders, found, 1)
	r.serveAs("other.shop.test")
	r.expect(orders, "2 closed:tls "+alpha)
}

func TestGRPCSendsHeadersAsMetadata(t *testing.T) {
	r := newRig(t)
	want := metadata.Pairs("authorization", "Bearer hunter2", "trace-bin", "\x00\xff", ":authority", "api.shop.test")
	r.www.ServeGRPC(50051, health.NewServer(), intercepting(func(ctx context.Context) error {
		for name, values := range want {
			if got := metadata.ValueFromIncomingContext(ctx, name); !slices.Equal(got, values) {
				return status.Errorf(codes.Unauthenticated, "%s is not %s", got, values)
			}
		}
		return nil
	}))
	f := fleetOf("grpc://www.shop.test:50051")
	f.Targets[0].Headers = map[string]string{
		"Authorization": "Bearer hunter2",
		"Trace-Bin":     "AP8=",
		"Host":          "api.shop.test",
	}
	r.expect(f, bothOpen)
	f.Targets[0].Headers["Authorization"] = "Bearer hunter3"
	found := r.expect(f, bothReply)
	r.mentions(found, "Unauthenticated")
	if strings.Contains(details(found), "hunter") {
		t.Errorf("the server's words are quoted: %s", details(found))
	}
}

func TestSickGRPCServers(t *testing.T) {
	t.Parallel()
	failing := func(code codes.Code) func(*rig) {
		return func(r *rig) {
			r.www.ServeGRPC(99, health.NewServer(),
				intercepting(func(context.Context) error { return status.Error(code, "no") }))
		}
	}
	proxy := func(r *rig) {
		bad := func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "no backend", http.StatusBadGateway) }
		r.www.ServeHTTP(99, &http.Server{Handler: http.HandlerFunc(bad), TLSConfig: r.www.TLSConfig()})
	}
	tests := []struct {
		name, scheme string
		serve        func(*rig)
		want, says   string
	}{
		{"no health check", "grpc", func(r *rig) { r.www.ServeGRPC(99, nil) }, bothReply,
			"has no standard health check"},
		{"an error", "grpc", failing(codes.Unavailable), bothReply, "the code Unavailable"},
		{"a rate limit", "grpc", failing(codes.ResourceExhausted), "2 unknown:rate_limited " + alpha,
			"ResourceExhausted"},
		{"a proxy with no backend", "grpcs", proxy, bothReply, "HTTP status 502"},
		{"a hung handler", "grpc", func(r *rig) {
			r.www.ServeGRPC(99, health.NewServer(), intercepting(func(ctx context.Context) error {
				<-ctx.Done()
				return ctx.Err()
			}))
		}, bothReply, "did not answer the health check in time"},
		{"a hung server", "grpc", func(r *rig) {
			r.www.Serve(99, func(conn net.Conn) { _, _ = io.Copy(io.Discard, conn) })
		}, bothReply, "in time"},
		{"HTTP/1.1", "grpc", func(r *rig) { r.www.ServeHTTP(99, &http.Server{Handler: says("ok")}) }, bothReply, ""},
		{"no HTTP/2", "grpcs", func(r *rig) {
			r.www.Serve(99, func(conn net.Conn) { _, _ = io.Copy(io.Discard, tls.Server(conn, r.www.TLSConfig())) })
		}, "2 closed:tls " + alpha, "does not offer HTTP/2"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			r := newRig(t).asTenant()
			test.serve(r)
			f := hurried(fleetOf(test.scheme + "://www.shop.test:99"))
			found := r.expect(f, test.want)
			r.mentions(found, test.says)
			r.steady(f, found, 1)
		})
	}
}

func TestEveryServiceOfTheSimulatedWorldIsOpen(t *testing.T) {
	r := newLoneRig(t).asTenant()
	f := r.AddServices()
	found := r.expect(f, "16 open "+alpha)
	r.steady(f, found, 3)
	t.Parallel() // the rest only waits
	r.Block(simnet.Fault{Target: simnet.ServiceHost})
	r.verdict(f, r.expect(hurried(f), "10 closed:connect "+alpha, "4 closed:reply "+alpha, "2 closed:ping "+alpha),
		fleet.Down)
}
