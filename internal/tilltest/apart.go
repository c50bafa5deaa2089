package tilltest

import (
	"slices"
	"strings"
)

// Apart starts a service in a process of its own, whose only database URL is that of the service.
// It returns once the service runs.
func (s *Site) Apart(service string) *Process {
	s.t.Helper()
	settings := slices.DeleteFunc(slices.Clone(s.Settings), func(v string) bool { return strings.HasPrefix(v, "TILL_DATABASE_URL=") })
	p := Start(s.t, settings, "serve", "--services", service, "--"+service+"-database-url", s.DatabaseURL("till_"+service))
	p.Says(`Till is running ` + service)
	return p
}
