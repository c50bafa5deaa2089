package notifications

import (
	"net/netip"
	"strconv"
	"testing"
	"time"
)

// The addresses here are only ever compared: nothing is dialled or resolved.

func guardAllowing(t *testing.T, ranges ...string) guard {
	t.Helper()
	allowed := make([]Range, len(ranges))
	for i, text := range ranges {
		if err := allowed[i].UnmarshalText([]byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	return newGuard(allowed)
}

func TestOnlyPublicHTTPSAndAllowedRangesArePermitted(t *testing.T) {
	g := guardAllowing(t, "10.1.0.0/16", "fd00::7")
	for _, c := range []struct {
		addresses   []string
		https, http bool
	}{
		{[]string{"93.184.215.14", "2606:2800::1", "::ffff:93.184.215.14"}, true, false},
		{[]string{"10.1.2.3", "::ffff:10.1.2.3", "fd00::7"}, true, true},
		{[]string{
			"127.0.0.1", "0.0.0.0", "10.2.0.1", "172.16.0.1", "192.168.0.1", "169.254.0.1", "100.64.0.1", "224.0.0.1",
			"::1", "::", "fd00::8", "fe80::1%eth0", "::ffff:127.0.0.1", "64:ff9b::7f00:1", "2002:7f00:1::",
		}, false, false},
	} {
		for _, text := range c.addresses {
			address := netip.MustParseAddr(text)
			if https, http := g.permits("https", address), g.permits("http", address); https != c.https || http != c.http {
				t.Errorf("%s: got HTTPS %t and HTTP %t, want %t and %t", text, https, http, c.https, c.http)
			}
		}
	}
}

func TestAURLThatCouldNeverBeReachedIsRefusedEarly(t *testing.T) {
	for url, want := range map[string]bool{
		"https://shop.example/hooks?token=1": true, "HTTPS://shop.example:8443": true,
		"http://shop.example": false, "https://127.0.0.1": false, "https://[::1]:8443": false, "https://shop.example:65536": false,
		"ftp://shop.example": false, "shop.example": false, "https://": false, "https://shop.example/\r\nHost: x": false,
	} {
		if err := guardAllowing(t).checkURL(url); (err == nil) != want {
			t.Errorf("%q: got %v, want it accepted: %t", url, err, want)
		}
	}
}

func TestRetriesStartAfterFiveSecondsAndGoOnForThreeDays(t *testing.T) {
	var waits []time.Duration
	var total time.Duration
	for wait, again := backoff(5*time.Second, 1); again; wait, again = backoff(5*time.Second, len(waits)+1) {
		waits, total = append(waits, wait), total+wait
	}
	if waits[0] != 5*time.Second || waits[1] != 10*time.Second || total < 72*time.Hour || total > 78*time.Hour {
		t.Errorf("the waits %v add up to %v", waits, total)
	}
}

// fill has every offer taken, and none answered, until there is no room left.
func (l lanes) fill() (flying map[string]int) {
	flying = map[string]int{}
	for offers := l.offers(); len(offers) > 0; offers = l.offers() {
		var claims []claim
		for _, o := range offers {
			for range o.room {
				claims = append(claims, claim{Endpoint: o.endpoint})
			}
			flying[l[o.endpoint].owner] += o.room
		}
		l.takeOff(offers, claims)
	}
	return flying
}

func (l lanes) openWide(owner string) {
	for i := range maxEndpoints {
		l[owner+"/"+strconv.Itoa(i)] = &lane{owner: owner, window: maxWindow, due: true}
	}
}

func TestEndpointsThatHangLeaveRoomForOtherOwners(t *testing.T) {
	l := lanes{}
	l.openWide("mallory")
	if got := l.fill()["mallory"]; got != maxOfCustomer {
		t.Errorf("one customer has %d attempts in flight, want %d", got, maxOfCustomer)
	}
	l.open([]backlog{{"new", "ada"}})
	if got := l.fill()["ada"]; got != minWindow {
		t.Errorf("another customer has %d, want %d", got, minWindow)
	}
	for i := range 20 {
		l.openWide(strconv.Itoa(i))
	}
	l.fill()
	l.openWide(Shop)
	if got := l.fill()[Shop]; got != maxEndpoints*maxWindow {
		t.Errorf("the shop has %d, want %d", got, maxEndpoints*maxWindow)
	}
}

func TestAWindowWidensWithAnswersAndClosesWithout(t *testing.T) {
	l := lanes{}
	l.open([]backlog{{"hook", Shop}})
	round := func(answer int) (sent int) {
		sent = l.fill()[Shop]
		for range sent {
			l.land(result{claim: claim{Endpoint: "hook"}, answer: answer})
		}
		return sent
	}
	for _, want := range []int{2, 4, 8, 16, 32, 64, 128, 128} {
		if got := round(200); got != want {
			t.Fatalf("a round sent %d, want %d", got, want)
		}
	}
	if round(0); round(0) != 0 {
		t.Error("a receiver that is down is still sent more before the next survey")
	}
}
