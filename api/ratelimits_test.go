package api_test

import (
	"fmt"
	"net"
	"os/exec"
	"strconv"
	"sync"
	"testing"

	"example.com/till/internal/app"
	"example.com/till/internal/exectest"
	"example.com/till/internal/shoptest"
)

func limited(proxies ...string) shoptest.Option {
	return func(c *app.Config) { c.RateLimits, c.TrustedProxies = "on", proxies }
}

// exhaust sends until a request is refused, and checks that exactly the limit's worth of that window went before.
// A slow machine may see a window end first, which the headers show.
func exhaust(t *testing.T, limit int, send func(i int) shoptest.Reply) {
	t.Helper()
	for i, inWindow := 0, 0; i < 50*limit; i++ {
		reply := send(i)
		equal(t, "RateLimit-Limit", reply.Header.Get("RateLimit-Limit"), strconv.Itoa(limit))
		if reply.Status == 429 {
			if wait, _ := strconv.Atoi(reply.Refused(429, "rate_limited").Header.Get("Retry-After")); inWindow != limit || wait < 1 || wait > 60 {
				t.Errorf("refused after %d requests, with %v", inWindow, reply.Header)
			}
			return
		}
		if inWindow++; reply.Header.Get("RateLimit-Remaining") == strconv.Itoa(limit-1) {
			inWindow = 1
		}
	}
	t.Errorf("nothing was refused at a limit of %d", limit)
}

func forgot(c shoptest.Client) shoptest.Reply { return c.Post("auth/password/forgot", "{}") }

func TestEachKindOfRequestHasItsLimit(t *testing.T) {
	shop := shoptest.Start(t, openShop, limited("127.0.0.1"))
	ada, bob, public := shop.Customer("0"), shop.Customer("0"), shop.Public.With("X-Forwarded-For", "192.0.2.1")
	slow := public.WithKey(shop.Admin.Post("admin/customers/"+ada.ID+"/keys", `{"name": "slow", "rate_limit": 2}`).Text("key"))
	session, email := signUp(shop)
	sessions := []shoptest.Customer{session, logIn(shop, email, password)}

	exhaust(t, 5, func(i int) shoptest.Reply {
		return public.WithKey(bob.Key).Post([]string{"auth/register", "auth/password/forgot", "auth/email/resend"}[i%3], "{}")
	})
	exhaust(t, 15, func(i int) shoptest.Reply {
		return public.Post([]string{"auth/login", "auth/password/reset"}[i%2], "{}")
	})
	exhaust(t, 60, func(i int) shoptest.Reply {
		return public.WithKey(fmt.Sprint("guess", i)).Get([]string{"me/wallet", "products", "/nowhere", "/openapi.json"}[i%4])
	})
	public.WithKey(bob.Key).Get("me/wallet").Is(200)
	exhaust(t, 2, func(int) shoptest.Reply { return slow.Get("products") })
	exhaust(t, 10, func(int) shoptest.Reply { return ada.Get("admin/orders") })
	exhaust(t, 10, func(i int) shoptest.Reply { return sessions[i%2].Get("/info") })

	for _, path := range []string{"/health", "/health/live", "/health/ready"} {
		equal(t, path, public.Get(path).Is(200).Header.Get("RateLimit-Limit"), "")
	}
	admin := public.WithKey(shoptest.AdminKey)
	admin.Get("/metrics").Is(200)
	equal(t, "an admin's", outcomes(shoptest.Race(70, func(int) shoptest.Reply { return forgot(admin) })), map[string]int{"422 invalid_request": 70})
}

func TestClientIsWhomTheTrustedProxiesName(t *testing.T) {
	behind := shoptest.Start(t, limited("127.0.0.0/8", "198.51.100.7"))
	from := func(shop *shoptest.Shop, format string) func(int) shoptest.Reply {
		return func(i int) shoptest.Reply { return forgot(shop.Public.With("X-Forwarded-For", fmt.Sprintf(format, i))) }
	}
	exhaust(t, 5, from(behind, "203.0.113.%d, 192.0.2.1, 198.51.100.7"))
	exhaust(t, 5, from(behind, "203.0.113.%d, 192.0.2.2"))
	exhaust(t, 5, from(behind, "2001:db8:0:1:%x::1"))
	exhaust(t, 5, from(behind, "2001:db8:0:2:%x::1"))
	exhaust(t, 5, from(behind, "nobody%d"))
	exhaust(t, 5, from(behind.Replica(limited()), "192.0.2.%d"))
	exhaust(t, 5, from(behind.Replica(limited("198.51.100.7")), "192.0.2.%d"))
}

func TestRedisSharesTheCountsAndItsOutageRefusesOnlyLimitedRequests(t *testing.T) {
	address := freeAddress(t)
	stop := startRedis(t, address)
	shop := shoptest.Start(t, limited(), func(c *app.Config) { c.RedisURL = "redis://" + address })
	shops, ada := []*shoptest.Shop{shop, shop.Replica()}, shop.Customer("0")
	exhaust(t, 5, func(i int) shoptest.Reply { return forgot(shops[i%2].Public) })
	slow := shop.Public.WithKey(shop.Admin.Post("admin/customers/"+ada.ID+"/keys", `{"name": "slow", "rate_limit": 1}`).Text("key"))
	exhaust(t, 1, func(int) shoptest.Reply { return slow.Get("/info") })
	slow.Until("/info", `{}`)

	stop()
	equal(t, "Retry-After", ada.Get("me/wallet").Refused(429, "rate_limited").Header.Get("Retry-After"), "1")
	shop.Public.Get("products").Refused(429, "rate_limited")
	shop.Admin.Get("/metrics").Is(200)
	shop.Public.Get("/health/ready").Is(200, `{"status": "degraded", "checks": {"rate_limits": "unreachable"}}`)
	startRedis(t, address)
	shop.Public.Until("/health/ready", `{"status": "ok"}`)
	ada.Until("me/wallet", `{}`)
}

func freeAddress(t *testing.T) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	return listener.Addr().String()
}

func startRedis(t *testing.T, address string) (stop func()) {
	host, port, _ := net.SplitHostPort(address)
	program := exectest.Find(t, "Redis is not installed: apt install redis-server", "redis-server")
	server := exec.Command(program, "--bind", host, "--port", port, "--save", "", "--dir", t.TempDir())
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	stop = sync.OnceFunc(func() { _, _ = server.Process.Kill(), server.Wait() })
	t.Cleanup(stop)
	shoptest.Eventually(t, func() error {
		conn, err := net.Dial("tcp", address)
		if err != nil {
			return err
		}
		return conn.Close()
	})
	return stop
}
