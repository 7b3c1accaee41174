package judge

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"time"
)

const (
	timeout        = 15 * time.Second
	maxAnswerBytes = 256 << 10
)

var (
	errNoKey     = errors.New("it has no key: set " + KeyVariable)
	errMalformed = errors.New("its answer is not in the expected form")
)

var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

// service is the transport of both back ends. Its errors quote nothing that the server sent.
type service struct {
	Options
	key string
}

// post makes one request, and decodes the response into answer.
func (s service) post(ctx context.Context, body, answer any) error {
	if !URLAllowed(s.URL) {
		return errors.New("its URL is neither HTTPS nor on loopback")
	}
	var data bytes.Buffer
	if err := encode(&data, body); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.URL, &data)
	if err != nil {
		return err
	}
	request.Header.Set("Content-Type", "application/json")
	if s.key != "" {
		request.Header.Set("Authorization", "Bearer "+s.key)
	}
	response, err := client.Do(request)
	if err != nil {
		return transportError(err)
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("it answered HTTP %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	raw, err := io.ReadAll(io.LimitReader(response.Body, maxAnswerBytes+1))
	switch {
	case err != nil:
		return transportError(err)
	case len(raw) > maxAnswerBytes:
		return fmt.Errorf("its answer is longer than %d KiB", maxAnswerBytes>>10)
	}
	if err := json.Unmarshal(raw, answer); err != nil {
		return errMalformed
	}
	return nil
}

func encode(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// transportError describes a failed exchange without the URL, which may hold a secret.
func transportError(err error) error {
	if errors.Is(err, context.DeadlineExceeded) {
		return errors.New("it did not answer in time")
	}
	if failed, ok := errors.AsType[*net.OpError](err); ok {
		return fmt.Errorf("it is unreachable: %w", failed.Err)
	}
	if failed, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Errorf("its certificate was refused: %w", failed.Err)
	}
	return errors.New("the exchange with it broke off")
}
