package demo

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"example.com/till/eventstore"
	"example.com/till/internal/database"
	"example.com/till/internal/inspect"
)

type subscription struct {
	Name   string `json:"name"`
	Lag    int    `json:"lag"`
	Paused bool   `json:"paused"`
}

func (r *run) subscriptions() []subscription {
	return get[list[subscription]](r, "", "/admin/subscriptions").Items
}

// mustFlow ends the run if an operator has paused something, which a drill would wait for in vain or wrongly resume.
func (r *run) mustFlow() {
	for _, s := range r.subscriptions() {
		if s.Paused {
			r.abort(fmt.Errorf("%s is paused; resume it in the console first", s.Name))
		}
	}
}

func (r *run) lag(relay string) int {
	found, err := inspect.Find("relay", relay, r.subscriptions(), func(s subscription) string { return s.Name })
	r.ok(err)
	return found.Lag
}

// fault arranges to heal before it breaks, since a step that fails may have taken effect all the same.
func (r *run) fault(set func(ctx context.Context, on bool) error) (heal func()) {
	if !r.ok(nil) {
		return func() {}
	}
	heal = r.atEnd(func(ctx context.Context) error { return set(ctx, false) })
	r.ok(set(r.ctx, true))
	return heal
}

// pause holds a relay, as the console's button does.
func (r *run) pause(name string) (resume func()) {
	relay, err := inspect.Find("relay", name, r.app.Subscriptions(), eventstore.Subscription.Name)
	r.ok(err)
	return r.fault(func(ctx context.Context, on bool) error { return relay.SetPaused(ctx, on) })
}

// failCommit has Postgres fail the transaction of one order at the last moment, with its event already inserted.
func (r *run) failCommit(id string) (mend func()) {
	return r.fault(func(ctx context.Context, on bool) error {
		if !on {
			return r.sql(ctx, "till_orders", `DROP FUNCTION IF EXISTS drill_failure CASCADE`)
		}
		return r.sql(ctx, "till_orders", `
			CREATE FUNCTION drill_failure() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE 'a drill fails this commit'; END $$;
			CREATE CONSTRAINT TRIGGER drill AFTER INSERT ON events INITIALLY DEFERRED
			FOR EACH ROW WHEN (NEW.stream = $1) EXECUTE FUNCTION drill_failure()`, "order-"+id)
	})
}

// cutOff has the services' databases drop their connections and refuse new ones.
func (r *run) cutOff(services ...string) (reconnect func()) {
	reconnect = r.fault(func(ctx context.Context, on bool) (err error) {
		for _, service := range services {
			err = errors.Join(err, r.sql(ctx, "postgres", fmt.Sprintf(`ALTER DATABASE till_%s ALLOW_CONNECTIONS %t`, service, !on)))
			if !on { // or the next drill could be the one to find a dead connection
				r.store(service).DB().Reset()
			}
		}
		return err
	})
	r.await(func() bool {
		const drop = `SELECT count(pg_terminate_backend(pid)) FROM pg_stat_activity WHERE replace(datname, 'till_', '') = ANY ($1)`
		return scalar[int](r, "orders", drop, services) == 0
	})
	return reconnect
}

// rewind sets the checkpoint of orders-to-invoicing back to a position, under the lock that its writer takes.
func (r *run) rewind(position int64) {
	hash := scalar[[]byte](r, "orders", `SELECT hash FROM events WHERE position = $1`, position)
	r.ok(r.sql(r.ctx, "till_invoicing", `SELECT take_lock('log');
		UPDATE checkpoints SET position = $1, hash = $2, revision = revision + 1 WHERE name = 'orders-to-invoicing'`, position, hash))
}

// sql runs statements on a connection of its own, which no fault has touched.
func (r *run) sql(ctx context.Context, databaseName, statements string, args ...any) error {
	config := r.store("orders").DB().Config().ConnConfig
	config.Database = databaseName
	conn, err := database.Connect(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	_, err = conn.Exec(ctx, statements, slices.Insert(args, 0, any(pgx.QueryExecModeSimpleProtocol))...)
	return err
}

func scalar[T any](r *run, service, query string, args ...any) (found T) {
	r.ok(r.store(service).DB().QueryRow(r.ctx, query, args...).Scan(&found))
	return found
}

func (s *shop) store(service string) *eventstore.Store {
	log, _ := s.app.Logs.Named(service) // the names are constants
	return log.Store
}
