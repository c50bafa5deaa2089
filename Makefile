.PHONY: build test lint bench serve

build:
	go build -o bin/till ./cmd/till

test:
	go test -race ./...

lint:
	golangci-lint run ./...
	go vet ./...

# One package at a time, so that benchmarks do not compete.
bench:
	go test -p 1 -run '^$$' -bench . -benchmem ./...

serve: build
	bin/till serve
