.PHONY: build test lint bench chaos serve

build:
	go build -o bin/till ./cmd/till

test:
	go test -race ./...

lint:
	golangci-lint run ./...
	go vet ./...
	cd bench && golangci-lint run ./... && go vet ./...

# Every figure in docs/performance.md. For less: make bench FLAGS='-sections peers', or FLAGS=-brief.
bench:
	go test -C bench -bench . -timeout 0 $(FLAGS)

ORDERS ?= 200000
FAULTS ?= 200
SEED ?= $(shell date +%s)

chaos:
	go test -count=1 -v -timeout 30m ./internal/chaos -orders $(ORDERS) -faults $(FAULTS) -clients 256 -seed $(SEED)

serve: build
	bin/till serve
