package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"ajar/config"
	"ajar/fleet"
)

// ModifyPlan keeps an import from erasing secrets, for which the configuration that Terraform generates has null.
func (r *specResource) ModifyPlan(
	ctx context.Context, req resource.ModifyPlanRequest, resp *resource.ModifyPlanResponse,
) {
	before, problems := loadBaseline(ctx, req.Private)
	resp.Diagnostics.Append(problems...)
	if !before.Imported {
		return
	}
	if missing := missingSecrets(req.State.Raw, req.Plan.Raw, r.fields, ""); len(missing) > 0 {
		resp.Diagnostics.AddError("The imported "+r.noun+" would lose a secret", fmt.Sprintf(
			"Ajar has a value for %s, and the configuration has none. Give the value, %q to keep the stored one, "+
				"or an empty one to erase it.", fleet.List(missing), config.Hidden))
	}
}

// missingSecrets lists the sensitive attributes that an object has, and is planned to be without.
func missingSecrets(stored, planned tftypes.Value, fields []field, path string) (missing []string) {
	if stored.IsNull() || planned.IsNull() || !planned.IsKnown() {
		return nil
	}
	if stored.Type().Is(tftypes.List{}) {
		items := as[[]tftypes.Value](stored)
		plannedItems := as[[]tftypes.Value](planned)
		for i := range min(len(items), len(plannedItems)) {
			item := fmt.Sprintf("%s[%d]", path, i)
			missing = append(missing, missingSecrets(items[i], plannedItems[i], fields, item)...)
		}
		return missing
	}
	for _, f := range fields {
		was := members(stored)[f.name]
		will := members(planned)[f.name]
		name := strings.TrimPrefix(path+"."+f.name, ".")
		if f.isSensitive && !was.IsNull() && will.IsNull() {
			missing = append(missing, name)
		} else if f.fields != nil && !isOrderedMap(f.typ) {
			missing = append(missing, missingSecrets(was, will, f.fields, name)...)
		}
	}
	return missing
}
