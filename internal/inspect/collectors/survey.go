package collectors

import (
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"k8s.io/utils/ptr"

	"gleaner.dev/gleaner/api/v1alpha1"
	"gleaner.dev/gleaner/internal/inspect/cluster"
)

// Survey gets a page from each share of a scope. Failures are what the pages lack: the pods that may not be listed,
// the shares that did not answer, and the shards that have no pod. A page's own count of shards, which shardsOf
// reads, serves users who may not read the agent.
func Survey[T any](ctx context.Context, c *Client, scope Scope, path string, query url.Values, shardsOf func(*T) int) (pages []Answer[T], failures []Failure, err error) {
	pods, refused, err := c.List(ctx, scope)
	if err != nil {
		return nil, nil, err
	}
	shards, err := c.shardCounts(ctx, scope, refused)
	if err != nil {
		return nil, nil, err
	}
	failures = refusals(refused)
	for _, answer := range AskShares[T](ctx, c, pods, path, query) {
		if answer.Page == nil {
			failures = append(failures, *answer.Failure)
			continue
		}
		if pages = append(pages, answer); answer.Pod.Role == Metrics {
			agent := answer.Pod.AgentKey()
			shards[agent] = max(shards[agent], shardsOf(answer.Page))
		}
	}
	for _, agent := range slices.Sorted(maps.Keys(shards)) {
		if message := MissingShards(agent, shards[agent], pods); message != "" {
			failures = append(failures, Failure{Reason: NoPod, Message: "GrafanaAgent " + agent + ": " + message})
		}
	}
	return pages, failures, ctx.Err()
}

// shardCounts has those of the scope's agents that the user may read, and whose pods were listed, by namespace/name.
func (c *Client) shardCounts(ctx context.Context, scope Scope, refused []string) (map[string]int, error) {
	counts := map[string]int{}
	if len(scope.Roles) > 0 && !slices.Contains(scope.Roles, Metrics) {
		return counts, nil
	}
	agents, err := cluster.Visible[v1alpha1.GrafanaAgent](ctx, c.objects, cluster.Agents, cluster.Query{Namespace: scope.Namespace}, scope.Fallback...)
	for i := range agents.Items {
		agent := &agents.Items[i]
		listed := len(refused) == 0 || slices.Contains(scope.Fallback, agent.Namespace) && !slices.Contains(refused, agent.Namespace)
		if listed && (scope.Agent == "" || scope.Agent == agent.Name) {
			counts[agent.Namespace+"/"+agent.Name] = RunningShards(agent)
		}
	}
	return counts, err
}

// RunningShards is how many of an agent's shards should have a pod.
func RunningShards(agent *v1alpha1.GrafanaAgent) int {
	if ptr.Deref(agent.Spec.Metrics.Replicas, 1) == 0 || agent.DeletionTimestamp != nil {
		return 0
	}
	return int(agent.Status.Shards)
}

// MissingShards says which of an agent's shards are not among the pods, or returns "". The agent is namespace/name.
func MissingShards(agent string, shards int, pods []Pod) string {
	present := map[int]bool{}
	for _, pod := range pods {
		if pod.Role == Metrics && pod.Shard >= 0 && pod.Shard < shards && pod.AgentKey() == agent {
			present[pod.Shard] = true
		}
	}
	first := 0
	for present[first] {
		first++
	}
	switch missing := shards - len(present); {
	case missing <= 0:
		return ""
	case missing == 1:
		return fmt.Sprintf("shard %d has no pod, so its targets are not scraped", first)
	default:
		return fmt.Sprintf("shard %d and %d more have no pod, so their targets are not scraped", first, missing-1)
	}
}
