package judge

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

type transport func(*http.Request) (*http.Response, error)

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// intercept stands in for the network, so that the default addresses can be tested without being called.
func intercept(t *testing.T, f transport) {
	client.Transport = f
	t.Cleanup(func() { client.Transport = nil })
	for _, name := range []string{KeyVariable, "TYPESAFE_API_KEY", "OPENAI_API_KEY"} {
		t.Setenv(name, "")
	}
}

var question = Question{Task: "fix", Recent: []Message{{0, "user", "a<b"}}, Candidates: []Candidate{{3, "Read", 900}}}

func TestWhereEachKeyGoes(t *testing.T) {
	const local = "http://127.0.0.1:1"
	for _, c := range []struct {
		options        Options
		variable, want string
	}{
		{Options{Backend: SystemOne}, "TYPESAFE_API_KEY", systemOneURL + " Bearer k"},
		{Options{Backend: SystemOne}, KeyVariable, systemOneURL + " Bearer k"},
		{Options{Backend: SystemOne, URL: local}, "OPENAI_API_KEY", "no request"},
		{Options{Backend: OpenAI}, "OPENAI_API_KEY", openAIURL + " Bearer k"},
		{Options{Backend: OpenAI}, "TYPESAFE_API_KEY", "no request"},
		{Options{Backend: OpenAI, URL: local}, "OPENAI_API_KEY", local + "/v1/chat/completions "},
		{Options{Backend: OpenAI, URL: local + "/api/v1/"}, KeyVariable, local + "/api/v1/chat/completions Bearer k"},
		{Options{Backend: OpenAI, URL: "http://judge.invalid"}, KeyVariable, "no request"},
		{Options{Backend: Off}, KeyVariable, "no request"},
	} {
		got := "no request"
		intercept(t, func(r *http.Request) (*http.Response, error) {
			got = r.URL.String() + " " + r.Header.Get("Authorization")
			return nil, errors.New("not sent")
		})
		t.Setenv(c.variable, "k")
		if j := c.options.New(""); j != nil {
			_, _ = j.Ask(t.Context(), question)
		}
		if got != c.want {
			t.Errorf("%+v with %s: %q, want %q", c.options, c.variable, got, c.want)
		}
	}
}

func TestSystemOneRequest(t *testing.T) {
	var body string
	intercept(t, func(r *http.Request) (*http.Response, error) {
		data, err := io.ReadAll(r.Body)
		body = string(data)
		return &http.Response{StatusCode: 200, Body: io.NopCloser(strings.NewReader(`{"answers":{"retain_3":{"noul":0.25}}}`))}, err
	})
	if answers, err := (Options{Backend: SystemOne}).New("k").Ask(t.Context(), question); err != nil || answers[0] != 0.25 || !json.Valid([]byte(body)) {
		t.Fatalf("got %v, %v", answers, err)
	}
	for _, want := range []string{
		`{"model":"jev-latest","state":{"context":"`,
		`"current_task":"fix","recent_non_tool_messages":[{"index":0,"role":"user","text":"a<b"}],"candidate_tool_results":[{"index":3,"tool":"Read","output_bytes":900}]}`,
		`"questions":{"retain_3":{"type":"noul","instructions":"`, `"criteria":{"true":"`, `","false":"`,
	} {
		if !strings.Contains(body, want) {
			t.Errorf("the request lacks %s:\n%s", want, body)
		}
	}
}

func TestASilentServerGetsFifteenSeconds(t *testing.T) {
	intercept(t, func(r *http.Request) (*http.Response, error) {
		<-r.Context().Done()
		return nil, r.Context().Err()
	})
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		if _, err := (Options{Backend: SystemOne}).New("k").Ask(t.Context(), question); err == nil || time.Since(start) != 15*time.Second {
			t.Errorf("after %v: %v", time.Since(start), err)
		}
	})
}

func TestURLAllowed(t *testing.T) {
	for address, want := range map[string]bool{
		"https://judge.invalid/v1": true, "http://localhost:8080": true, "http://127.0.0.2": true, "http://[::1]:1/x": true,
		"http://judge.invalid": false, "http://localhost.invalid": false, "http://127.0.0.1@judge.invalid": false,
		"http://192.0.2.1": false, "ftp://localhost": false, "localhost:8080": false, "https://": false, "http://localhost:99999": false,
	} {
		if got := URLAllowed(address); got != want {
			t.Errorf("%s: %v, want %v", address, got, want)
		}
	}
}
