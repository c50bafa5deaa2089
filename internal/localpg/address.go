package localpg

import (
	"context"
	"errors"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5/pgproto3"
)

const (
	superuser     = "postgres"
	port          = "5432" // only a part of the socket's name
	socketName    = ".s.PGSQL." + port
	maxSocketPath = 103 // on macOS; Linux allows 107
	probeTimeout  = 2 * time.Second
)

// address is how this process reaches the socket.
type address struct {
	host  string // the socket's directory, or a link to it
	alias string // the temporary directory of that link
}

// newAddress goes through a link if the path is too long for a socket, or has a comma, which
// clients take to separate hosts. Postgres needs no link, since it binds a relative path.
func newAddress(dir string) (address, error) {
	if len(filepath.Join(dir, socketName)) <= maxSocketPath && !strings.Contains(dir, ",") {
		return address{host: dir}, nil
	}
	alias, err := os.MkdirTemp("/tmp", "till-socket-") // TMPDIR may be long too
	if err != nil {
		return address{}, err
	}
	a := address{host: filepath.Join(alias, workName), alias: alias}
	if err := os.Symlink(dir, a.host); err != nil {
		return address{}, errors.Join(err, a.release())
	}
	return a, nil
}

func (a address) release() error {
	if a.alias == "" {
		return nil
	}
	return os.RemoveAll(a.alias)
}

// url spells out even the defaults, which a client would otherwise take from PG* variables
// that are meant for some other server.
func (a address) url() string {
	query := url.Values{
		"host": {a.host}, "port": {port}, "sslmode": {"disable"}, "options": {""},
		"channel_binding": {"disable"}, "target_session_attrs": {"any"},
	}
	// To libpq a plus is a plus.
	return "postgres://" + superuser + "@/postgres?" + strings.ReplaceAll(query.Encode(), "+", "%20")
}

func (a address) dial(ctx context.Context) (net.Conn, error) {
	dialer := net.Dialer{Timeout: probeTimeout}
	return dialer.DialContext(ctx, "unix", filepath.Join(a.host, socketName))
}

func (a address) listens(ctx context.Context) bool {
	conn, err := a.dial(ctx)
	return err == nil && conn.Close() == nil
}

type status int

const (
	silent status = iota
	busy          // starting, recovering or shutting down
	ready
)

// probe asks as pg_isready does, whatever the environment says.
func (a address) probe(ctx context.Context) status {
	conn, err := a.dial(ctx)
	if err != nil {
		return silent
	}
	defer conn.Close()
	client := pgproto3.NewFrontend(conn, conn)
	client.Send(&pgproto3.StartupMessage{
		ProtocolVersion: pgproto3.ProtocolVersion30,
		Parameters:      map[string]string{"user": superuser},
	})
	if conn.SetDeadline(time.Now().Add(probeTimeout)) != nil || client.Flush() != nil {
		return silent
	}
	return readStatus(client)
}

func readStatus(client *pgproto3.Frontend) status {
	const cannotConnectNow = "57P03"
	for {
		message, err := client.Receive()
		if err != nil {
			return silent
		}
		switch message := message.(type) {
		case *pgproto3.ErrorResponse:
			if message.Code == cannotConnectNow {
				return busy
			}
			return ready
		case *pgproto3.ReadyForQuery:
			return ready
		}
	}
}
