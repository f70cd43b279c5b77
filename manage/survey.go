package manage

import (
	"context"

	"ajar/internal/refusal"
	"ajar/manage/survey"
	"ajar/prober"
)

// Survey looks at a domain from this aggregator, and proposes the fleets to start from.
func (c Caller) Survey(ctx context.Context, domain string) (survey.Survey, error) {
	if err := c.allowOutbound(); err != nil {
		return survey.Survey{}, err
	}
	found, err := survey.Run(ctx, c.Prober, prober.Job{Org: c.Org}, domain)
	if err != nil {
		return found, refusal.Invalid("%w", err)
	}
	return found, nil
}
