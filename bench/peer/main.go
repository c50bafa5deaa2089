// Command peer serves the routes that internal/load calls, on another engine.
// It drops and recreates the databases named peer_*, and knows only the successful path.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"net"
	"net/http"
)

func main() {
	engine := flag.String("engine", "dbos", "bare, dbos or watermill")
	url := flag.String("database-url", "", "Postgres URL of a user who may create databases")
	listen := flag.String("listen", "127.0.0.1:8081", "address to serve")
	conns := flag.Int("conns", 8, "connections per database")
	flag.Parse()

	start, ok := engines[*engine]
	if !ok {
		log.Fatalf("unknown engine %q", *engine)
	}
	ctx := context.Background()
	s, err := openShop(ctx, *url, int32(*conns))
	if err != nil {
		log.Fatal(err)
	}
	run, err := start(ctx, s)
	if err != nil {
		log.Fatal(err)
	}
	listener, err := net.Listen("tcp", *listen)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("Serving http://%s\n", listener.Addr())
	log.Fatal(http.Serve(listener, (&server{shop: s, checkout: run}).routes()))
}
