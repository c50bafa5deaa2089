package backup

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"

	"example.com/till/internal/localpg"
)

// A transaction that is lent has to wait for its tool, and then for the others.
const noIdleTimeout = `SET LOCAL idle_in_transaction_session_timeout = 0`

// command leaves out the PG* variables, which are meant for a connection that the tool does not make.
func command(ctx context.Context, tool localpg.Tool, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, tool.Path, append(args, "--dbname=lent", "--username=lent", "--port=5432", "--no-password")...)
	cmd.Env = slices.DeleteFunc(os.Environ(), func(v string) bool { return strings.HasPrefix(v, "PG") || strings.HasPrefix(v, "TILL_") })
	return cmd
}

// runOn runs a tool inside the transaction that is open on conn, which it lends through a private socket.
//
// So the tool needs no password, reads from our snapshot and commits nothing by itself. On a connection
// of its own it would also empty the search path of whichever backend a pooler gave it, for all later clients.
func runOn(ctx context.Context, conn *pgconn.PgConn, cmd *exec.Cmd) error {
	if err := conn.SyncConn(ctx); err != nil {
		return err
	}
	dir, err := os.MkdirTemp("/tmp", "till-socket-") // TMPDIR may be too long for a socket
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	listener, err := net.Listen("unix", filepath.Join(dir, ".s.PGSQL.5432"))
	if err != nil {
		return err
	}
	var lending sync.WaitGroup
	lending.Go(func() {
		if tool, err := listener.Accept(); err == nil {
			_ = os.RemoveAll(dir) // now, in case we are killed
			lend(conn, tool)
		}
	})
	var complaints bytes.Buffer
	cmd.Args, cmd.Stderr = append(cmd.Args, "--host="+dir), &complaints
	if err = cmd.Run(); err != nil {
		err = cmp.Or(ctx.Err(), fmt.Errorf("%w: %s", err, bytes.TrimSpace(complaints.Bytes())))
		_ = conn.Conn().Close() // it may be halfway through a message
	}
	_ = listener.Close()
	lending.Wait()
	return err
}

// lend passes messages both ways until the tool leaves. Whatever goes wrong here makes the tool fail.
func lend(conn *pgconn.PgConn, tool net.Conn) {
	defer tool.Close()
	if greet(conn, tool) != nil {
		return
	}
	server := conn.Conn()
	var answering sync.WaitGroup
	answering.Go(func() {
		_, _ = io.Copy(tool, server)
		_ = tool.Close()
	})
	forward(server, bufio.NewReader(tool))
	_ = server.SetReadDeadline(time.Now()) // a tool that succeeds has read all its answers
	_ = tool.Close()
	answering.Wait()
	_ = server.SetReadDeadline(time.Time{})
}

// greet answers as the server did when conn was made.
func greet(conn *pgconn.PgConn, tool net.Conn) error {
	backend := pgproto3.NewBackend(tool, tool)
	if _, err := backend.ReceiveStartupMessage(); err != nil {
		return err
	}
	backend.Send(&pgproto3.AuthenticationOk{})
	for _, name := range []string{"server_version", "client_encoding", "standard_conforming_strings"} {
		backend.Send(&pgproto3.ParameterStatus{Name: name, Value: conn.ParameterStatus(name)})
	}
	backend.Send(&pgproto3.ReadyForQuery{TxStatus: conn.TxStatus()})
	return backend.Flush()
}

// forward copies all messages but the tool's goodbye, which would end the transaction.
func forward(server io.Writer, tool *bufio.Reader) {
	const terminate = 'X'
	for {
		header, err := tool.Peek(5) // the type, and the length of all that follows it
		if err != nil || header[0] == terminate {
			return
		}
		if _, err := io.CopyN(server, tool, 1+int64(binary.BigEndian.Uint32(header[1:]))); err != nil {
			return
		}
	}
}
