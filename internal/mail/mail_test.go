package mail

import (
	"strings"
	"testing"

	"example.com/till/internal/mail/mailtest"
)

func sender(t *testing.T, url string) *Sender {
	t.Helper()
	s, err := NewSender(url, "Café <shop@shop.example>")
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTextStaysTextInHeaders(t *testing.T) {
	server := mailtest.Start(t)
	s := sender(t, server.URL)
	if err := s.Send(t.Context(), "ada@shop.example", "Hello\r\nX-Added: yes", "Grüße"); err != nil {
		t.Fatal(err)
	}
	if err := s.Send(t.Context(), "ada@shop.example\r\nX-Added: yes", "Hello", ""); err == nil {
		t.Error("a recipient with a line break was taken")
	}
	if box := server.Box("ada@shop.example"); len(box) != 1 || box[0].Header.Get("X-Added") != "" || strings.TrimSpace(box[0].Text) != "Grüße" {
		t.Errorf("got %+v", box)
	}
}

func TestErrorsNameNeitherRecipientNorPassword(t *testing.T) {
	err := sender(t, mailtest.Start(t).URL).Send(t.Context(), mailtest.Unknown+"@shop.example", "Hello", "")
	if err == nil || strings.Contains(err.Error(), mailtest.Unknown+"@") || !strings.Contains(err.Error(), "there is no") {
		t.Errorf("got %v", err)
	}
	if _, err := NewSender("smtp://till:hunter2@host:port", "shop@shop.example"); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}

func TestOnlyThisMachineIsReachedWithoutTLS(t *testing.T) {
	for url, want := range map[string]string{ // none is dialled
		"smtp://mail.example":           "mail.example:587 TLSMandatory",
		"smtp://localhost.example:2525": "localhost.example:2525 TLSMandatory",
		"smtps://mail.example":          "mail.example:465 TLSMandatory",
		"smtp://localhost:25":           "localhost:25 NoTLS",
		"smtp://127.0.0.1:25":           "127.0.0.1:25 NoTLS",
	} {
		if client := sender(t, url).client; client.ServerAddr()+" "+client.TLSPolicy() != want {
			t.Errorf("%s gives %s %s, want %s", url, client.ServerAddr(), client.TLSPolicy(), want)
		}
	}
	plain := mailtest.Start(t)
	if sender(t, strings.Replace(plain.URL, "smtp", "smtps", 1)).Send(t.Context(), "ada@shop.example", "Hello", "") == nil {
		t.Error("smtps spoke to a server without TLS")
	}
}
