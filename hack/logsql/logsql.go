// Package logsql queries the VictoriaLogs of the demo and the end-to-end tests.
package logsql

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
)

// Row is a result's fields. Those of a line are _msg, _time, _stream and its labels.
type Row map[string]string

// Query returns all results of a LogsQL query.
func Query(ctx context.Context, server, query string) (rows []Row, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, server+"/select/logsql/query?query="+url.QueryEscape(query), nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(response.Body) // The status says enough without it.
		return nil, fmt.Errorf("%s: %s", response.Status, reason)
	}
	for decoder := json.NewDecoder(response.Body); decoder.More(); {
		var row Row
		if err := decoder.Decode(&row); err != nil {
			return nil, err
		}
		rows = append(rows, row)
	}
	return rows, nil
}
