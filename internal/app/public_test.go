package app_test

import (
	"strings"
	"testing"

	"github.com/alecthomas/kong"

	"example.com/till/internal/app"
)

func parseSettings(t *testing.T, line string) (config app.Config, err error) {
	t.Helper()
	_, err = kong.Must(&config).Parse(strings.Fields(line))
	return config, err
}

func TestShopIsClosedAndLimitedByDefault(t *testing.T) {
	if config, err := parseSettings(t, ""); err != nil || config.Registration != "closed" || config.RateLimits != "on" || config.WelcomeCredit != 0 {
		t.Errorf("got %+v, %v", config.Public, err)
	}
}

func TestWrongPublicSettingIsNamedWithoutItsPassword(t *testing.T) {
	for line, blames := range map[string]string{
		"--registration yes":                          "registration",
		"--welcome-credit=-1":                         "welcome-credit",
		"--smtp-url http://ada:hunter2@localhost":     "smtp-url",
		"--smtp-url smtp://ada:hunter2@localhost":     "mail-from",
		"--account-url shop.example":                  "account-url",
		"--redis-url redis://ada:hunter2@localhost:x": "redis-url",
		"--trusted-proxies 10.0.0.1,proxy":            `"proxy" is neither`,
	} {
		if _, err := parseSettings(t, line); err == nil || !strings.Contains(err.Error(), blames) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}
