package main

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"example.com/till/eventstore"
	"example.com/till/internal/pgtest"
)

func TestMain(m *testing.M) { os.Exit(pgtest.Main(m)) }

func TestASecondDayGoesOnFromTheFirst(t *testing.T) {
	desk, office := pgtest.Database(t), pgtest.Database(t)
	for day, want := range []string{
		"refused: ann has Dune\nbob has [Emma], and ann owes 5\n",
		"refused: ann has Dune\nrefused: bob has Emma\nbob has [Emma], and ann owes 10\n",
	} {
		var out strings.Builder
		check(t, run(t.Context(), desk, office, &out))
		if out.String() != want {
			t.Errorf("day %d printed\n%swant\n%s", day+1, &out, want)
		}
	}
}

func TestABookGoesToOneOfTheMembersWhoAskAtTwoDesks(t *testing.T) {
	url := pgtest.Database(t)
	desks := []*eventstore.Store{openDesk(t, url), openDesk(t, url)}
	answers := make([]error, 20)
	var asking sync.WaitGroup
	for i := range answers {
		asking.Go(func() { answers[i] = desks[i%2].Do(t.Context(), lend("Dune", fmt.Sprint(i))) })
	}
	asking.Wait()

	winner := slices.Index(answers, nil)
	if winner < 0 {
		t.Fatalf("nobody got the book: %v", answers)
	}
	for i, err := range answers {
		if i != winner && !errors.Is(err, errRefused) {
			t.Errorf("member %d got %v, want a refusal", i, err)
		}
	}
	for _, desk := range desks {
		expectLoans(t, desk, fmt.Sprint(winner), "Dune")
	}
}

func TestOnlyADamagedBookCostsAFeeAndOnlyOnce(t *testing.T) {
	deskURL, officeURL := pgtest.Database(t), pgtest.Database(t)
	desk := openDesk(t, deskURL)
	for _, command := range []eventstore.Command{
		lend("Ulysses", "ann"), lend("Beloved", "ann"), lend("Ivanhoe", "ann"),
		takeBack("Ulysses", true), takeBack("Ulysses", true), takeBack("Beloved", false),
	} {
		check(t, desk.Do(t.Context(), command))
	}
	expectLoans(t, desk, "ann", "Ivanhoe")

	var out strings.Builder
	check(t, run(t.Context(), deskURL, officeURL, &out)) // the office was closed until now
	if want := "ann owes 10\n"; !strings.HasSuffix(out.String(), want) {
		t.Errorf("got %q, want %q: for Ulysses, and for the day's Dune", &out, want)
	}
}

func openDesk(t *testing.T, url string) *eventstore.Store {
	t.Helper()
	desk, err := open(t.Context(), "desk", url, loans)
	check(t, err)
	t.Cleanup(desk.Close)
	return desk
}

func expectLoans(t *testing.T, desk *eventstore.Store, member string, want ...string) {
	t.Helper()
	got, err := lentTo(t.Context(), desk, member)
	check(t, err)
	if !slices.Equal(got, want) {
		t.Errorf("%s has %v, want %v", member, got, want)
	}
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
