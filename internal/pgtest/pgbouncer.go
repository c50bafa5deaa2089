package pgtest

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"example.com/till/internal/exectest"
)

const poolerAdvice = "PgBouncer is not installed: apt install pgbouncer, or brew install pgbouncer"

const poolerPort = "6432" // only a part of the socket's name

// Beside what keeps it on a private socket, this is PgBouncer as it comes, in transaction mode.
// The rotation makes sure that a client's next transaction gets another backend.
const poolerConfig = `
[databases]
* = host=%[1]s
[pgbouncer]
pool_mode = transaction
server_round_robin = 1
listen_addr =
listen_port = ` + poolerPort + `
unix_socket_dir = %[1]s
auth_type = trust
auth_file = %[1]s/pgbouncer.users
`

// PgBouncer starts a pooler in front of the cluster, and returns what [Cluster.URL] is through that.
// With none installed it skips the test, or fails it in CI.
func (c *Cluster) PgBouncer() string {
	c.t.Helper()
	address, err := url.Parse(c.url)
	check(c.t, err)
	query := address.Query()
	dir := query.Get("host")
	c.startPooler(dir)
	query.Set("port", poolerPort)
	query.Del("options") // which PgBouncer refuses
	address.RawQuery = query.Encode()
	for start := time.Now(); execute(address.String(), "SELECT") != nil; time.Sleep(10 * time.Millisecond) {
		if time.Since(start) > timeout {
			log, _ := os.ReadFile(filepath.Join(dir, "pgbouncer.log"))
			c.t.Fatalf("pgtest: PgBouncer does not answer:\n%s", log)
		}
	}
	return address.String()
}

func (c *Cluster) startPooler(dir string) {
	c.t.Helper()
	cmd, inside := exec.Command(exectest.Find(c.t, poolerAdvice, "pgbouncer", "/usr/sbin/pgbouncer")), dir
	opened, err := os.Open(dir)
	check(c.t, err)
	defer opened.Close()
	if os.Geteuid() == 0 { // which it refuses, so it runs as Postgres does, and enters as that does
		var owner syscall.Stat_t
		check(c.t, syscall.Stat(dir, &owner))
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: owner.Uid, Gid: owner.Gid}}
		cmd.ExtraFiles, inside = []*os.File{opened}, "/proc/self/fd/3"
	}
	for name, text := range map[string]string{"pgbouncer.ini": fmt.Sprintf(poolerConfig, inside), "pgbouncer.users": `"postgres" ""`} {
		path := filepath.Join(dir, name)
		check(c.t, errors.Join(os.WriteFile(path, []byte(text+"\n"), 0o644), os.Chmod(path, 0o644)))
	}
	log, err := os.Create(filepath.Join(dir, "pgbouncer.log"))
	check(c.t, err)
	defer log.Close()
	cmd.Args, cmd.Stderr = append(cmd.Args, inside+"/pgbouncer.ini"), log
	c.t.Cleanup(func() { _ = cmd.Wait() })
	Tether(c.t, cmd)
}
