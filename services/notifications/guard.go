package notifications

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strconv"

	"code.dny.dev/ssrf"

	"example.com/till/aggregates/refusal"
)

// A Range is IP addresses, written in CIDR notation or as a single one.
type Range struct{ netip.Prefix }

// UnmarshalText reads a range.
func (r *Range) UnmarshalText(text []byte) (err error) {
	if single, err := netip.ParseAddr(string(text)); err == nil {
		r.Prefix = netip.PrefixFrom(single, single.BitLen())
		return nil
	}
	if r.Prefix, err = netip.ParsePrefix(string(text)); err != nil {
		return fmt.Errorf("%q is not an address range such as 10.0.0.0/8", text)
	}
	return nil
}

var errAddress = errors.New("only public addresses are reached, and only over HTTPS, unless the shop's webhook-allow lists them")

// A guard keeps whoever registers an endpoint from reaching into the shop's own network.
type guard struct {
	allowed []Range
	public  *ssrf.Guardian
}

func newGuard(allowed []Range) guard { return guard{allowed, ssrf.New()} }

func (g guard) permits(scheme string, address netip.Addr) bool {
	address = address.Unmap()
	return slices.ContainsFunc(g.allowed, func(r Range) bool { return r.Contains(address) }) ||
		scheme == "https" && g.public.SafeAddr(address) == nil
}

// checkURL refuses early what could never be reached. It resolves no name: that may lead elsewhere
// by the time of sending, so only the check when connecting protects.
func (g guard) checkURL(written string) error {
	u, err := url.Parse(written)
	if err != nil || u.Scheme != "https" && u.Scheme != "http" || u.Hostname() == "" || !isPort(u.Port()) {
		return refusal.OfField(refusal.Invalid, "url", "must be a URL such as https://example.com/hooks")
	}
	address, err := netip.ParseAddr(u.Hostname())
	if err == nil && !g.permits(u.Scheme, address) || u.Scheme == "http" && len(g.allowed) == 0 {
		return refusal.OfField(refusal.Invalid, "url", "%v", errAddress)
	}
	return nil
}

func isPort(written string) bool {
	port, err := strconv.ParseUint(written, 10, 16)
	return written == "" || err == nil && port > 0
}
