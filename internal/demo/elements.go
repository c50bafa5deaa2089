package demo

import (
	"context"
	_ "embed"
	"encoding/csv"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"example.com/till/aggregates/product"
	"example.com/till/aggregates/stock"
	"example.com/till/aggregates/value"
)

//go:embed elements.csv
var elementsCSV string

// An element is the attributes of its product.
type element struct {
	Number     int    `json:"number"`
	Symbol     string `json:"symbol"`
	AtomicMass string `json:"atomic_mass,omitzero"`
	MassNumber string `json:"mass_number,omitzero"` // where there is no standard atomic mass
	Group      int    `json:"group,omitzero"`       // none in the f-block
	Period     int    `json:"period"`
	Family     string `json:"family"`
	Unit       string `json:"unit"`
	Prices     string `json:"prices"`
}

// stockElements lists the elements and receives their stock, all at once so that they share commits.
func (s *shop) stockElements(ctx context.Context) error {
	reader := csv.NewReader(strings.NewReader(elementsCSV))
	reader.Comment = '#'
	rows, err := reader.ReadAll()
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	for _, row := range rows {
		group.Go(func() error {
			p, grams, err := parseElement(row)
			if err != nil {
				return err
			}
			return s.list(ctx, p, grams)
		})
	}
	return group.Wait()
}

func (s *shop) list(ctx context.Context, p product.Product, quantity value.Quantity) error {
	if _, err := s.app.Catalog.Put(ctx, p); err != nil {
		return err
	}
	_, _, err := s.app.Inventory.Receive(ctx, stock.Adjustment{ID: uuid.NewString(), SKU: p.SKU, Quantity: quantity})
	return err
}

// parseElement makes the short-lived elements scarce, so that a visitor can run into out_of_stock.
func parseElement(row []string) (_ product.Product, grams value.Quantity, _ error) {
	number, badNumber := strconv.Atoi(row[0])
	e := element{Number: number, Symbol: row[1], Family: row[4], Unit: "g", Prices: "made up"}
	e.Period, e.Group = place(number)
	if mass := strings.Trim(row[3], "[]"); mass == row[3] {
		e.AtomicMass, grams = mass, 1000*value.Unit
	} else {
		e.MassNumber, grams = mass, 5*value.Unit
	}
	price, badPrice := value.Parse[value.Price](row[5])
	attributes, err := json.Marshal(e)
	return product.Product{
		SKU: strings.ToUpper(e.Symbol), Name: row[2], Price: price, BuybackPrice: new(price * 4 / 5), Step: value.Unit / 100,
		Fulfilment: product.Instant, TrackStock: true, Attributes: attributes, Active: true,
	}, grams, errors.Join(badNumber, badPrice, err)
}

// place counts groups back from the noble gas that ends the period, which puts lutetium and lawrencium in group 3.
func place(number int) (period, group int) {
	before := 0
	for i, noble := range []int{2, 10, 18, 36, 54, 86, 118} {
		switch {
		case number > noble:
			before = noble
		case number-before <= 2 && number != noble:
			return i + 1, number - before
		case noble-number <= 15:
			return i + 1, 18 - (noble - number)
		default:
			return i + 1, 0
		}
	}
	return 0, 0
}
