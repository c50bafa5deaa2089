.PHONY: build test lint bench chaos serve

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

ORDERS ?= 200000
FAULTS ?= 200
SEED ?= $(shell date +%s)

chaos:
	go test -count=1 -v -timeout 30m ./internal/chaos -orders $(ORDERS) -faults $(FAULTS) -clients 256 -seed $(SEED)

serve: build
	bin/till serve
