package notifications

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"example.com/till/aggregates/refusal"
)

// Shop is the owner of the endpoints that hear of every customer. Any other owner is a customer's id.
const Shop = ""

// TooManyEndpoints refuses an endpoint beyond the limit.
const TooManyEndpoints refusal.Code = "too_many_webhooks"

const (
	maxEndpoints  = 10 // of one owner
	secretOverlap = 24 * time.Hour
)

// An Endpoint is a URL that messages are sent to.
type Endpoint struct {
	ID        string
	URL       string
	Topics    []Topic
	Disabled  bool
	CreatedAt time.Time
}

const endpointColumns = `id, url, topics, disabled, created_at`

// Register adds an endpoint, for all that its owner may hear if there are no topics. It returns the secret this once.
func (s *Service) Register(ctx context.Context, owner, url string, topics []Topic) (_ Endpoint, secret string, _ error) {
	topics, err := topicsFor(owner, topics)
	if err := cmp.Or(s.guard.checkURL(url), err); err != nil {
		return Endpoint{}, "", err
	}
	ordersHead, ordersErr := s.sources.Orders.Head(ctx)
	shippingHead, shippingErr := s.sources.Shipping.Head(ctx)
	if err := cmp.Or(ordersErr, shippingErr); err != nil {
		return Endpoint{}, "", err
	}
	secret = newSecret()
	added, err := change[Endpoint](ctx, s, `
		INSERT INTO endpoints (id, owner, url, topics, secret, orders_after, shipping_after) SELECT $1, $2, $3, $4, $5, $6, $7
		WHERE (SELECT count(*) FROM endpoints WHERE owner = $2) < $8 AND NOT EXISTS (SELECT FROM erased_owners WHERE owner = $2)
		RETURNING `+endpointColumns, "wh_"+strings.ToLower(rand.Text()[:16]), owner, url, topics, secret, ordersHead, shippingHead, maxEndpoints)
	endpoint, err := only(added, err, refusal.New(TooManyEndpoints, "at most %d webhooks may be registered; delete one first", maxEndpoints))
	return endpoint, secret, err
}

func topicsFor(owner string, asked []Topic) ([]Topic, error) {
	offered := []Topic{OrderUpdated}
	if owner == Shop {
		offered = append(offered, ShipmentRequested)
	}
	for _, topic := range asked {
		if !slices.Contains(offered, topic) {
			return nil, refusal.OfField(refusal.Invalid, "events", "%q is not among %q", topic, offered)
		}
	}
	return slices.DeleteFunc(offered, func(t Topic) bool { return len(asked) > 0 && !slices.Contains(asked, t) }), nil
}

func newSecret() string {
	var key [32]byte
	rand.Read(key[:])
	return "whsec_" + base64.StdEncoding.EncodeToString(key[:])
}

// Endpoints lists an owner's endpoints by id.
func (s *Service) Endpoints(ctx context.Context, owner, afterID string, limit int) ([]Endpoint, error) {
	rows, _ := s.pool.Query(ctx, `
		SELECT * FROM (SELECT `+endpointColumns+` FROM endpoints WHERE owner = $1 OFFSET 0) own WHERE id > $2 ORDER BY id LIMIT $3`, owner, afterID, limit)
	return pgx.CollectRows(rows, pgx.RowToStructByPos[Endpoint])
}

// Endpoint returns one of an owner's endpoints. Someone else's looks like none.
func (s *Service) Endpoint(ctx context.Context, owner, id string) (Endpoint, error) {
	rows, _ := s.pool.Query(ctx, `SELECT `+endpointColumns+` FROM endpoints WHERE id = $1 AND owner = $2`, id, owner)
	found, err := pgx.CollectRows(rows, pgx.RowToStructByPos[Endpoint])
	return only(found, err, noEndpoint(id))
}

// Rotate gives an endpoint a new secret. For a day, messages are signed with the one before it too.
func (s *Service) Rotate(ctx context.Context, owner, id string) (_ Endpoint, secret string, _ error) {
	secret = newSecret()
	endpoint, err := s.changeEndpoint(ctx, owner, id, `UPDATE endpoints SET secret = $3, old_secret = secret, old_secret_until = now() + $4`, secret, secretOverlap)
	return endpoint, secret, err
}

// Enable takes up sending to an endpoint that answered 410, starting with what was then pending.
func (s *Service) Enable(ctx context.Context, owner, id string) (Endpoint, error) {
	defer s.wake()
	return s.changeEndpoint(ctx, owner, id, `UPDATE endpoints SET disabled = false`)
}

// Delete removes an endpoint. No attempt is claimed for it afterwards.
func (s *Service) Delete(ctx context.Context, owner, id string) error {
	_, err := s.changeEndpoint(ctx, owner, id, `DELETE FROM endpoints`)
	return err
}

// Erase deletes a customer's endpoints, and keeps out any that a request still brings.
func (s *Service) Erase(ctx context.Context, customer string) error {
	queue := locked()
	queue.Queue(`INSERT INTO erased_owners VALUES ($1) ON CONFLICT DO NOTHING`, customer)
	queue.Queue(`DELETE FROM endpoints WHERE owner = $1`, customer)
	return s.pool.SendBatch(ctx, queue).Close()
}

// changeEndpoint confines a statement, whose own parameters count from $3, to one endpoint of the owner.
func (s *Service) changeEndpoint(ctx context.Context, owner, id, statement string, args ...any) (Endpoint, error) {
	changed, err := change[Endpoint](ctx, s, statement+` WHERE id = $1 AND owner = $2 RETURNING `+endpointColumns, append([]any{id, owner}, args...)...)
	return only(changed, err, noEndpoint(id))
}

func noEndpoint(id string) error { return refusal.New(refusal.NotFound, "there is no webhook %q", id) }

// only returns a statement's one row, or ifNone.
func only[Row any](rows []Row, err, ifNone error) (row Row, _ error) {
	if err != nil || len(rows) == 0 {
		return row, cmp.Or(err, ifNone)
	}
	return rows[0], nil
}
