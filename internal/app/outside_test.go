package app_test

import (
	"strings"
	"testing"

	"example.com/till/internal/app"
	"example.com/till/internal/shoptest"
)

func TestShippingCanBeOutsideOnlyOverABroker(t *testing.T) {
	config := shoptest.Config(t)
	config.Layout = app.Layout{OutsideShipping: true, PublishTo: "rabbitmq", BrokerURL: "amqp://127.0.0.1"}
	if err := config.Validate(); err == nil || !strings.Contains(err.Error(), "outside-shipping needs the transport") {
		t.Errorf("got %v, want an error that names the setting", err)
	}
}
