package importer_test

import (
	"encoding/csv"
	"regexp"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"example.com/till/internal/importer"
)

var fraction = regexp.MustCompile(`^\d+\.\d+$`)

// resave writes a clean file again, with another separator and each cell changed.
func resave(clean string, separator rune, change func(string) string) string {
	rows, _ := csv.NewReader(strings.NewReader(clean)).ReadAll()
	for _, row := range rows {
		for i := range row {
			row[i] = change(row[i])
		}
	}
	var saved strings.Builder
	w := csv.NewWriter(&saved)
	w.Comma = separator
	_ = w.WriteAll(rows)
	return saved.String()
}

func german(cell string) string {
	if !fraction.MatchString(cell) {
		return cell
	}
	return strings.NewReplacer("1250.", "1.250,", ".", ",").Replace(cell)
}

func encoded(e encoding.Encoding, text string) string {
	text, _ = e.NewEncoder().String(text)
	return text
}

func forms(clean string) map[string]string {
	header, body, _ := strings.Cut(clean, "\n")
	tabs, semicolons := resave(clean, '\t', strings.TrimSpace), resave(clean, ';', german)
	return map[string]string{
		"clean":                  clean,
		"semicolons":             semicolons,
		"quoted decimal commas":  resave(clean, ',', german),
		"tabs":                   tabs,
		"a byte-order mark":      "\uFEFF" + clean,
		"UTF-16":                 encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), tabs),
		"CRLF":                   strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                     strings.ReplaceAll(clean, "\n", "\r"),
		"no last line break":     strings.TrimSpace(clean),
		"other headings":         strings.NewReplacer("_", " ", ",", " , ").Replace(strings.ToUpper(header)) + "\n" + body,
		"padded cells":           resave(clean, ',', func(cell string) string { return " " + cell + "\u00A0" }),
		"empty rows":             "\n" + strings.ReplaceAll(clean, "\n", "\n\n,,\n"),
		"empty columns":          "," + strings.ReplaceAll(clean, "\n", ",,\n,"),
		"commas after data only": header + "\n" + strings.ReplaceAll(body, "\n", ",\n"),
		"a title":                "Prices; 12\" and up, March\nname,Ada\n\n" + clean,
		"a sep= line":            "sep=;\r\n" + semicolons,
		"the header again":       clean + header,
		"currency and grouping":  strings.Replace(clean, "1250.00", `"$1,250.00"`, 1),
		"split accents":          strings.Replace(clean, "zoë", norm.NFD.String("zoë"), 1),
	}
}

func TestEveryFormOfAFileGivesTheCleanResult(t *testing.T) {
	atDesk(t, func(d desk) {
		d.customers("ada", "bob", "zo%C3%AB")
		for _, c := range []struct {
			sample string
			kind   func(string) file
			want   []string
		}{
			{"products.csv", products, []string{
				`new        "AU"  "Gold, 1 g"  price 80.50  step 0.25  instant  buyback 72.125  stock +1200  "colour": "yellow"`,
				`new        "POTION"  "Crème de mana"  price 2.50  step 1  instant  stock +40  "colour": "blue"`,
				`new        "PIZZA-12"  "12\" pizza"  price 9.90  step 1  manual`,
				`new        "00417"  "Season ticket"  price 1250.00  step 1  instant  stock +15  "colour": "green"`,
			}},
			{"deposits.csv", deposits, []string{
				`new        "ada"  1250.00  "March allowance"`,
				`new        "ada"  12.50  "Refund, café"`,
				`new        "bob"  0.75  "March allowance"`,
				`new        "zoë"  40.00  "004711"`,
			}},
		} {
			clean := sample(t, c.sample)
			for how, text := range forms(clean) {
				d.reads(how, c.kind(text), c.want...)
			}
			windows := c.kind(encoded(charmap.Windows1252, clean))
			d.refuses(windows, "line 3 is not UTF-8 text")
			d.reads("Windows-1252", windows.in(importer.Format{Encoding: "windows-1252"}), c.want...)
		}
	})
}

func TestARowAboveTheHeaderIsNotPassedOver(t *testing.T) {
	atDesk(t, func(d desk) {
		d.refuses(products("Prices,2027\nAU,Gold,80\nsku,name,price\nZN,Zinc,1"), "row 2 looks like data, but the header is in row 3")
		d.refuses(deposits("ada;10,5;March\r\ncustomer;amount;reference\r\ndave;30;March"), "row 1 looks like data")
	})
}

func TestAnAmbiguousNumberIsNeverGuessed(t *testing.T) {
	atDesk(t, func(d desk) {
		priced := func(price, stock string) file { return products("sku;name;price;stock\nN;n;" + price + ";" + stock) }
		d.refuses(priced("1,234", ""), `row 2, column price: "1,234" could be 1234 or 1.234; give --decimal point for the first`)
		d.refuses(priced("5", "1.000"), `row 2, column stock: "1.000" could be 1.000 or 1000; give --decimal point for the first`)
		d.refuses(products("sku;name;price\nA;a;1.5\nB;b;1,5\nC;c;1,500"), `row 4, column price: "1,500" could be`)
		d.refuses(priced("12.50", "").in(importer.Format{Decimal: importer.Comma}), `row 2, column price: "12.50" must be a number such as 12,5`)
		for _, bad := range []string{"1,23,4", "12 50", "1.2.3", ".", "€", "50%", "(5)"} {
			d.refuses(priced(bad, ""), `row 2, column price: "`+bad+`" must be a number`)
		}
		for want, f := range map[string]file{
			"1234.00  step 1  instant":              priced("1,234", "").in(importer.Format{Decimal: importer.Point}),
			"1.234  step 1  instant":                priced("1,234", "").in(importer.Format{Decimal: importer.Comma}),
			"2.50  step 1  instant  stock +1000":    priced("2,50 €", "1.000"),
			"0.125  step 1  instant  stock +1000":   priced("0.125", "1,000"),
			"0.50  step 1  instant  stock +1000":    priced(".5", "1\u202F000"),
			"1234.50  step 1  instant  stock +2":    priced("1'234.50", "+2"),
			"0.0001  step 1  instant  stock +12345": priced("1E-04", "12,345.0"),
			"123456.00  step 1  instant":            priced("₹1,23,456", ""),
		} {
			d.reads(want, f, `new        "N"  "n"  price `+want)
		}
	})
}

func TestAFileThatMakesNoTableIsRefusedWithTheCause(t *testing.T) {
	atDesk(t, func(d desk) {
		for text, want := range map[string]string{
			"":                                       "no row names the columns sku, name, price",
			"A,Apple,1":                              "no row names the columns sku, name, price",
			"PK\x03\x04\x14\x00":                     "line 1 is not UTF-8 text",
			"Title\nsku;name;cost\nA;a;1":            `row 2 has no column named price; it has ["sku" "name" "cost"]`,
			"sku,name,price\n,,\n":                   "there are no rows below the header in row 1",
			"sku,name,price,Price\nA,a,1,2":          `row 1: columns 3 and 4 are both named "price"`,
			"sku,name,price\nA,a,12,50":              `row 2, column 4: "50" has no heading`,
			"sku,price,name\nA,1,\"a\nB,2,b":         "row 2, column name: has a stray or unclosed quote",
			"sku,name,price,stock\nA,a,1,\nB,b,1,5,": "row 3: has 5 cells, but the header has 4",
			"sku,name,price\nA,\"a\nb\",1\nB,b,x":    `row 3 (line 4), column price: "x"`,
			strings.Repeat(",", 1<<20+1):             "line 1 is longer than 1 MiB",
		} {
			d.refuses(products(text), want)
		}
	})
}
