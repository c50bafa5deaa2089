// Package rabbitmqtest starts a real RabbitMQ for a test. It listens on loopback only, keeps its
// data in a temporary directory, and outlives neither the test nor the test's process.
//
// A start takes seconds, so subtests should share a server and keep apart by namespace.
package rabbitmqtest

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"testing"
	"time"

	amqp "github.com/rabbitmq/amqp091-go"

	"example.com/till/internal/exectest"
	"example.com/till/internal/pgtest"
)

const (
	node     = "till@localhost"
	patience = 2 * time.Minute
)

// The server starts other Erlang nodes too. These flags keep them all on loopback, and from
// leaving a port mapper behind as a daemon.
const erlangFlags = "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}"

// A Server is one RabbitMQ node.
type Server struct {
	owner                      testing.TB // the test with which it ends, whichever subtest restarts it
	script, dir                string
	port, mapper, distribution string
	process                    *os.Process
	exited                     chan struct{}
}

// Start returns a server that accepts connections. With none installed it skips the test, or fails it in CI.
func Start(t testing.TB) *Server {
	t.Helper()
	s := &Server{owner: t, script: findScript(t), dir: t.TempDir()}
	reservePorts(t, &s.port, &s.mapper, &s.distribution)
	check(t, os.WriteFile(s.path("rabbitmq.conf"), []byte("listeners.tcp.1 = 127.0.0.1:"+s.port+"\n"), 0o600))
	check(t, os.WriteFile(s.path("plugins"), []byte("[].\n"), 0o600))
	s.await(t, s.launch(t, exec.Command("epmd", "-address", "127.0.0.1", "-port", s.mapper)), func() (io.Closer, error) {
		return net.Dial("tcp", "127.0.0.1:"+s.mapper)
	})
	s.Restart(t)
	return s
}

// URL is the server's address, which a restart keeps.
func (s *Server) URL() string { return "amqp://guest:guest@127.0.0.1:" + s.port + "/" }

// Kill ends the server as a crash would.
func (s *Server) Kill(testing.TB) {
	_ = s.process.Kill() // fails only if it has ended
	<-s.exited
}

// Freeze stops the server without closing its connections, until the returned function is called.
func (s *Server) Freeze(t testing.TB) (thaw func()) {
	check(t, s.process.Signal(syscall.SIGSTOP))
	return func() { check(t, s.process.Signal(syscall.SIGCONT)) }
}

// Restart kills the server if it runs, starts it on the same data and waits until it accepts connections.
func (s *Server) Restart(t testing.TB) {
	t.Helper()
	if s.process != nil {
		s.Kill(t)
	}
	// A node that is named from the start skips RabbitMQ's probe of its port, which binds every address.
	cmd := exec.Command(s.script, "-sname", node, "-kernel", "inet_dist_listen_min", s.distribution, "inet_dist_listen_max", s.distribution)
	s.exited = s.launch(t, cmd)
	s.process = cmd.Process
	s.await(t, s.exited, func() (io.Closer, error) { return amqp.Dial(s.URL()) })
}

func (s *Server) await(t testing.TB, exited <-chan struct{}, dial func() (io.Closer, error)) {
	t.Helper()
	for deadline := time.After(patience); ; {
		if conn, err := dial(); err == nil {
			check(t, conn.Close())
			return
		}
		select {
		case <-time.After(50 * time.Millisecond):
		case <-exited:
			s.fail(t, "has ended")
		case <-deadline:
			s.fail(t, "does not answer")
		}
	}
}

// launch returns a channel that is closed when the command has ended.
func (s *Server) launch(t testing.TB, cmd *exec.Cmd) chan struct{} {
	t.Helper()
	log, err := os.OpenFile(s.path("output"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	check(t, err)
	defer log.Close()
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = s.dir, s.environment(), log, log
	exited := make(chan struct{})
	s.owner.Cleanup(func() {
		if cmd.Process != nil {
			<-exited
		}
	})
	pgtest.Tether(s.owner, cmd)
	go func() {
		defer close(exited)
		_ = cmd.Wait() // it is always killed
	}()
	return exited
}

// environment shuts out the machine's own RabbitMQ settings.
func (s *Server) environment() []string {
	return []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + s.dir,
		"LANG=C.UTF-8",
		"ERL_AFLAGS=" + erlangFlags,
		"ERL_EPMD_ADDRESS=127.0.0.1",
		"ERL_EPMD_PORT=" + s.mapper,
		"RUNNING_UNDER_SYSTEMD=true", // the script then becomes the server, so a signal reaches that
		"RABBITMQ_NODENAME=" + node,
		"RABBITMQ_DIST_PORT=" + s.distribution,
		"RABBITMQ_SCHEDULER_BIND_TYPE=u", // it shares its cores
		"RABBITMQ_CONF_ENV_FILE=" + s.path("none"),
		"RABBITMQ_ADVANCED_CONFIG_FILE=" + s.path("none.config"),
		"RABBITMQ_CONFIG_FILE=" + s.path("rabbitmq.conf"),
		"RABBITMQ_ENABLED_PLUGINS_FILE=" + s.path("plugins"),
		"RABBITMQ_MNESIA_BASE=" + s.path("data"),
		"RABBITMQ_LOG_BASE=" + s.dir,
		"RABBITMQ_LOGS=-",
	}
}

// reservePorts holds each port until it has them all, so that they differ.
func reservePorts(t testing.TB, ports ...*string) {
	for _, port := range ports {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		*port = strconv.Itoa(listener.Addr().(*net.TCPAddr).Port)
	}
}

func (s *Server) path(name string) string { return filepath.Join(s.dir, name) }

func (s *Server) fail(t testing.TB, how string) {
	t.Helper()
	log, _ := os.ReadFile(s.path("output"))
	check(t, fmt.Errorf("the server %s:\n%s", how, log))
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("rabbitmqtest: %v", err)
	}
}

// findScript passes over Debian's wrapper on the PATH, which insists on the user rabbitmq.
func findScript(t testing.TB) string {
	t.Helper()
	return exectest.Find(t, "RabbitMQ is not installed: apt install rabbitmq-server", "/usr/lib/rabbitmq/bin/rabbitmq-server", "rabbitmq-server")
}
