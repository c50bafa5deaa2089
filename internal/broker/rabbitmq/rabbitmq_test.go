package rabbitmq_test

import (
	"testing"

	"example.com/till/internal/broker/brokertest"
	"example.com/till/internal/broker/rabbitmq"
	"example.com/till/internal/broker/rabbitmq/rabbitmqtest"
)

func TestRabbitMQ(t *testing.T) {
	server := rabbitmqtest.Start(t)
	brokertest.Run(t, rabbitmq.Open, server)
}
