package gobstopper_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gobstopper/gobstopper"
)

type judgeFunc func(gobstopper.Question) ([]float64, error)

func (f judgeFunc) Ask(_ context.Context, q gobstopper.Question) ([]float64, error) { return f(q) }

func judged(ctx context.Context, history gobstopper.History, judge gobstopper.Judge) gobstopper.Projection {
	settings := gobstopper.DefaultSettings()
	settings.Judge = judge
	return must(gobstopper.Project(ctx, history, settings))
}

// answersWith is an answer for each of longHistory's first 64 results: the first one's, and then the same for the rest.
func answersWith(first, rest string) string {
	answers := []string{first}
	for i := 2; i <= 64; i++ {
		answers = append(answers, fmt.Sprintf(`"retain_%d":{"noul":%s}`, i, rest))
	}
	return `{"answers":{` + strings.Join(answers, ",") + `}}`
}

// backends wrap an answer as each kind of server does.
var backends = map[string]func(answer string) string{
	"systemone": func(answer string) string { return answer },
	"openai": func(answer string) string {
		return `{"choices":[{"message":{"content":` + string(must(json.Marshal("<think>{hm}</think>```json\n"+answer+"\n```"))) + `}}]}`
	},
}

func serve(t *testing.T, backend string, handler func(w http.ResponseWriter, r *http.Request, body string)) (gobstopper.HTTPJudge, *atomic.Int32) {
	requests := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests.Add(1)
		body, _ := io.ReadAll(r.Body)
		handler(w, r, string(body))
	}))
	t.Cleanup(server.Close)
	return gobstopper.HTTPJudge{Backend: backend, URL: server.URL, Key: "dummy"}, requests
}

func TestJudgeKeepsFromOneHalfAndSeesNoOutput(t *testing.T) {
	for backend, wrap := range backends {
		judge, requests := serve(t, backend, func(w http.ResponseWriter, r *http.Request, body string) {
			if strings.Contains(body, "some code") || !strings.Contains(body, "Fix the refund bug.") || r.Header.Get("Authorization") != "Bearer dummy" {
				t.Errorf("%s was sent output, or not the task or the key", backend)
			}
			fmt.Fprint(w, wrap(answersWith(`"retain_1":{"noul":0.5}`, "0.499")))
		})
		history := longHistory()
		got := judged(t.Context(), history, judge)
		if got.Elided != 63 || got.Messages[1] != history.Messages[1] || got.Messages[65] != history.Messages[65] || len(got.Notices) != 1 || requests.Load() != 1 {
			t.Errorf("%s: %d elided after %d requests, with the notices %q", backend, got.Elided, requests.Load(), got.Notices)
		}
	}
}

func expectFallback(t *testing.T, got gobstopper.Projection, cause string) {
	t.Helper()
	whole := judged(t.Context(), longHistory(), nil)
	if !slices.Equal(got.Messages, whole.Messages) || len(got.Notices) != 2 || !strings.Contains(got.Notices[0], cause) {
		t.Errorf("%d elided with the notices %q; want %d and a notice with %q", got.Elided, got.Notices, whole.Elided, cause)
	}
}

func TestFailingServerGivesThePlanWithoutTheJudge(t *testing.T) {
	keepAll := answersWith(`"retain_1":{"noul":1}`, "1")
	for backend, wrap := range backends {
		for _, c := range []struct {
			name, cause string
			status      int
			body        string
		}{
			{"unauthorized", "HTTP 401", 401, wrap(keepAll)},
			{"rate limited", "HTTP 429", 429, wrap(keepAll)},
			{"redirected", "HTTP 307", 307, ""},
			{"oversized", "256 KiB", 200, wrap(keepAll) + strings.Repeat(" ", 256<<10+1-len(wrap(keepAll)))},
			{"not JSON", "expected form", 200, "<html>"},
			{"garbled", "expected form", 200, wrap(answersWith(`"retain_1":{"noul":"yes"}`, "1"))},
			{"partial", "retain_1", 200, wrap(answersWith(`"other":{"noul":1}`, "1"))},
			{"null", "retain_1", 200, wrap(answersWith(`"retain_1":{"noul":null}`, "1"))},
			{"out of range", "not a probability", 200, wrap(answersWith(`"retain_1":{"noul":1.5}`, "1"))},
		} {
			t.Run(backend+"/"+c.name, func(t *testing.T) {
				judge, requests := serve(t, backend, func(w http.ResponseWriter, _ *http.Request, _ string) {
					w.Header().Set("Location", "/elsewhere")
					w.WriteHeader(c.status)
					fmt.Fprint(w, c.body)
				})
				expectFallback(t, judged(t.Context(), longHistory(), judge), c.cause)
				if requests.Load() != 1 {
					t.Errorf("%d requests, want 1", requests.Load())
				}
			})
		}
		t.Run(backend+"/slow", func(t *testing.T) {
			judge, _ := serve(t, backend, func(_ http.ResponseWriter, r *http.Request, _ string) { <-r.Context().Done() })
			expectFallback(t, judged(t.Context(), longHistory(), impatient{judge}), "in time")
		})
		t.Run(backend+"/down", func(t *testing.T) {
			server := httptest.NewServer(nil)
			server.Close()
			expectFallback(t, judged(t.Context(), longHistory(), gobstopper.HTTPJudge{Backend: backend, URL: server.URL, Key: "dummy"}), "unreachable")
		})
	}
}

// impatient spares a test the wait of 15 seconds.
type impatient struct{ gobstopper.Judge }

func (j impatient) Ask(ctx context.Context, q gobstopper.Question) ([]float64, error) {
	ctx, cancel := context.WithTimeout(ctx, 50*time.Millisecond)
	defer cancel()
	return j.Judge.Ask(ctx, q)
}

func TestFailingJudgeOfAHostGivesThePlanWithoutIt(t *testing.T) {
	for cause, judge := range map[string]judgeFunc{
		"broken":     func(gobstopper.Question) ([]float64, error) { return nil, errors.New("broken") },
		"63 answers": func(gobstopper.Question) ([]float64, error) { return make([]float64, 63), nil },
		"NaN":        func(gobstopper.Question) ([]float64, error) { return append(make([]float64, 63), math.NaN()), nil },
	} {
		expectFallback(t, judged(t.Context(), longHistory(), judge), cause)
	}
}

func TestMinimumSavingIsCheckedAfterTheJudge(t *testing.T) {
	for released, want := range map[int]int{0: 0, 1: 0, 2: 2} { // each saves 2,480 tokens
		got := judged(t.Context(), longHistory(), judgeFunc(func(gobstopper.Question) ([]float64, error) {
			return append(make([]float64, released), slices.Repeat([]float64{1}, 64-released)...), nil
		}))
		if got.Elided != want {
			t.Errorf("with %d let go, %d were elided, want %d", released, got.Elided, want)
		}
	}
}

func TestNoCandidatesNoRequest(t *testing.T) {
	judge, requests := serve(t, "systemone", func(http.ResponseWriter, *http.Request, string) {})
	if got := judged(t.Context(), results(8, 200_000), judge); len(got.Notices) > 0 || requests.Load() > 0 {
		t.Errorf("%d requests, and the notices %q", requests.Load(), got.Notices)
	}
}

func TestQuestionIsBounded(t *testing.T) {
	history := longHistory()
	history.Task = strings.Repeat("€", 5000)
	history.Messages = append(history.Messages, slices.Repeat([]gobstopper.Message{{Role: gobstopper.RoleAssistant, Text: strings.Repeat("€", 1000)}}, 200)...)
	var q gobstopper.Question
	judged(t.Context(), history, judgeFunc(func(asked gobstopper.Question) ([]float64, error) { q = asked; return nil, nil }))
	newest := gobstopper.Excerpt{Index: 300, Role: gobstopper.RoleAssistant, Text: strings.Repeat("€", 2048/3)}
	if q.Task != strings.Repeat("€", 8192/3) || q.Recent[len(q.Recent)-1] != newest {
		t.Error("the task and the newest message are not cut at the last whole character")
	}
	if size := len(must(json.Marshal(q))); size > 88<<10 || size < 80<<10 {
		t.Errorf("the question has %d bytes, want just under 88 KiB", size)
	}
	if len(q.Candidates) != 64 || q.Candidates[1] != (gobstopper.Candidate{Index: 2, Tool: "Deploy", Bytes: 10_000}) {
		t.Errorf("the candidates are %v", q.Candidates)
	}
}
