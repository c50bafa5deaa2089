package kafka_test

import (
	"testing"

	"example.com/till/internal/broker/brokertest"
	"example.com/till/internal/broker/kafka"
	"example.com/till/internal/broker/kafka/kafkatest"
)

func TestKafkaConforms(t *testing.T) { brokertest.Run(t, kafka.Open, kafkatest.Start(t)) }
