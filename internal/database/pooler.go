package database

import (
	"context"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgproto3"
)

// Adapt reports whether conn goes through a pooler such as PgBouncer, and if so makes config fit
// for one. In transaction mode each transaction may get another backend, which lacks the statements
// that were prepared on the last. A URL that chooses a mode for itself keeps it.
func Adapt(ctx context.Context, conn *pgx.Conn, config *pgx.ConnConfig) (bool, error) {
	pooled, err := isPooled(ctx, conn)
	if pooled && !strings.Contains(config.ConnString(), "default_query_exec_mode") {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return pooled, err
}

// isPooled goes by the process id that was announced, which a pooler has to make up.
func isPooled(ctx context.Context, conn *pgx.Conn) (bool, error) {
	var backend uint32
	err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeSimpleProtocol).Scan(&backend)
	return err == nil && backend != conn.PgConn().PID(), err
}

// Listen has conn hear a channel. Afterwards it is good only for waiting for notifications.
//
// A pooler takes a backend away once that says it is ready for more, and then drops its notifications.
// So behind one the statements go without the Sync that would make it say so, and the backend stays ours.
func Listen(ctx context.Context, conn *pgx.Conn, channel string) error {
	listen := "LISTEN " + pgx.Identifier{channel}.Sanitize()
	pooled, err := isPooled(ctx, conn)
	if err != nil {
		return err
	}
	if pooled {
		return execWithoutSync(ctx, conn.PgConn(), "BEGIN", listen, "COMMIT")
	}
	_, err = conn.Exec(ctx, listen)
	return err
}

func execWithoutSync(ctx context.Context, conn *pgconn.PgConn, statements ...string) error {
	client := conn.Frontend()
	for _, statement := range statements {
		client.SendParse(&pgproto3.Parse{Query: statement})
		client.SendBind(&pgproto3.Bind{})
		client.SendExecute(&pgproto3.Execute{})
	}
	client.Send(&pgproto3.Flush{})
	err := client.Flush()
	for left := len(statements); left > 0 && err == nil; {
		var message pgproto3.BackendMessage
		switch message, err = conn.ReceiveMessage(ctx); message := message.(type) {
		case *pgproto3.CommandComplete:
			left--
		case *pgproto3.ErrorResponse:
			err = pgconn.ErrorResponseToPgError(message)
		}
	}
	return err
}

// KeepSettings makes the settings of a [Pool] the role's defaults in its database.
// Behind a pooler that is the only way for them to reach every backend.
func KeepSettings(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := Connect(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	// The lock is for processes that start at once, since ALTER ROLE does not wait its turn.
	_, err = conn.Exec(ctx, sessionSettings+`; DO $$
		DECLARE setting text;
		BEGIN
			PERFORM pg_advisory_xact_lock(1953066094, hashtext('settings'));
			FOREACH setting IN ARRAY string_to_array($settings$`+sessionSettings+`$settings$, ';') LOOP
				EXECUTE format('ALTER ROLE SESSION_USER IN DATABASE %I %s', current_database(), setting);
			END LOOP;
		END $$`)
	return err
}
