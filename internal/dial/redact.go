package dial

import (
	"errors"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

// plainParams are the query parameters that are known to hold no secret.
var plainParams = []string{"module", "target", "format", "match[]", "collect[]"}

// Redact renders a URL without its user, its password and any parameter value that may be a secret.
func Redact(u *url.URL) string {
	shown := url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}
	if at := strings.LastIndexByte(shown.Host, '@'); at >= 0 {
		shown.Host = shown.Host[at+1:]
	}
	query := u.Query()
	for name, values := range query {
		for i, value := range values {
			// A probe's target may itself be a URL with credentials.
			if !slices.Contains(plainParams, name) || strings.ContainsAny(value, "@?") {
				values[i] = "redacted"
			}
		}
	}
	shown.RawQuery = query.Encode()
	return shown.String()
}

var (
	queryInText = regexp.MustCompile(`(://[^\s"?]*\?)(?:\\.|[^\s"])+`)
	userInText  = regexp.MustCompile(`://[^\s"]*@`)
	// bareUser starts an address without a scheme. An image's tag and digest look the same.
	bareUser = regexp.MustCompile(`^[^\s/:@]+:(?:[^\s/]\S*)?@`)
)

// RedactText masks the user information and the query of each URL in a text, and hides a quoted answer.
func RedactText(text string) string {
	text = HideAnswer(text)
	if !strings.ContainsAny(text, "@?") {
		return text
	}
	text = userInText.ReplaceAllString(queryInText.ReplaceAllString(text, "${1}redacted"), "://redacted@")
	if strings.Contains(text, "@sha256:") {
		return text
	}
	return bareUser.ReplaceAllString(text, "redacted@")
}

// Cause strips the URLs that net/http puts around an error, as their queries may hold secrets.
func Cause(err error) error {
	for {
		wrapper, ok := errors.AsType[*url.Error](err)
		if !ok {
			return WithoutAnswer(err)
		}
		err = wrapper.Err
	}
}
