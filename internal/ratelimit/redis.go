package ratelimit

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
)

const redisTimeout = time.Second

// One script, so that no count is left without an expiry. Only Redis's clock matters.
const countScript = `
	local count = redis.call('INCR', KEYS[1])
	if count == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
	return {count, redis.call('PTTL', KEYS[1])}`

// The client's log is a package variable, and would repeat each error in a format of its own.
var silenceRedis = sync.OnceFunc(logging.Disable)

type shared struct {
	*redis.Client
	script *redis.Script
}

// InRedis returns a counter that all processes with this URL share. It connects on first use.
func InRedis(url string) (Counter, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, errors.New("redis-url must look like redis://user:password@host:6379/0, or start with rediss://") // err would show the password
	}
	silenceRedis()
	// A retry could count a request twice, and would keep it waiting.
	options.MaxRetries, options.DialerRetries, options.ContextTimeoutEnabled = -1, 1, true
	return shared{redis.NewClient(options), redis.NewScript(countScript)}, nil
}

func (s shared) Count(ctx context.Context, key string, window time.Duration) (int, time.Duration, error) {
	ctx, cancel := context.WithTimeout(ctx, redisTimeout)
	defer cancel()
	answer, err := s.script.Run(ctx, s.Client, []string{"till:rate:" + key}, window.Milliseconds()).Int64Slice()
	if err != nil {
		return 0, 0, err
	}
	return int(answer[0]), time.Duration(answer[1]) * time.Millisecond, nil
}

// Ping counts, since a Redis that is full or read-only still answers PING.
func (s shared) Ping(ctx context.Context) error {
	_, _, err := s.Count(ctx, "ping", time.Second)
	return err
}
