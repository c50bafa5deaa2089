package api_test

import (
	"os"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"example.com/till/internal/shoptest"
)

var (
	// An exchange is a request and, after an arrow, the status and some of the answer.
	exchangeBlock = regexp.MustCompile("(?s)```http\n(.*?)\n+→ (\\d{3}) ?(.*?)\n```")
	placeholder   = regexp.MustCompile(`"id": "(<\w+>)"`)
)

func TestEveryRecipeRunsAsWritten(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/recipes.md")
	recipes := strings.Split(string(page), "\n## ")[1:]
	if err != nil || len(recipes) < 3 {
		t.Fatalf("found %d recipes: %v", len(recipes), err)
	}
	for _, recipe := range recipes {
		title, _, _ := strings.Cut(recipe, "\n")
		t.Run(title, func(t *testing.T) { followRecipe(t, recipe) })
	}
}

func followRecipe(t *testing.T, recipe string) {
	shop, exchanges := shoptest.Start(t), exchangeBlock.FindAllStringSubmatch(recipe, -1)
	if blocks := strings.Count(recipe, "```") / 2; blocks == 0 || blocks != len(exchanges) {
		t.Fatalf("%d of %d blocks are exchanges", len(exchanges), blocks)
	}
	var ids []string
	for _, exchange := range exchanges {
		known := strings.NewReplacer(ids...)
		request, want := known.Replace(exchange[1]), known.Replace(exchange[3])
		status, _ := strconv.Atoi(exchange[2])
		reply := sendWritten(shop.Admin, request)
		if name := placeholder.FindStringSubmatch(want); name != nil {
			ids, want = append(ids, name[1], reply.Text("id")), strings.ReplaceAll(want, name[1], reply.Text("id"))
		}
		switch {
		case strings.HasPrefix(request, "GET"): // which may ask for what follows within milliseconds
			shoptest.Eventually(t, func() error { return sendWritten(shop.Admin, request).Check(status, want) })
		case want == "":
			reply.Is(status)
		default:
			reply.Is(status, want)
		}
	}
	shop.Admin.Until("admin/audit", `{"ok": true, "pending": 0}`)
}

// sendWritten sends a request line, its headers and, after an empty line, its body.
func sendWritten(client shoptest.Client, request string) shoptest.Reply {
	head, body, _ := strings.Cut(strings.TrimSpace(request), "\n\n")
	lines := strings.Split(head, "\n")
	for _, header := range lines[1:] {
		name, value, _ := strings.Cut(header, ": ")
		client = client.With(name, value)
	}
	method, path, _ := strings.Cut(lines[0], " ")
	return client.Do(method, path, body)
}
