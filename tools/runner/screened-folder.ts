import type { Effect } from "../../protocol/settings/permissions.ts";
import { contains, Folder, type Place } from "../folder.ts";

/**
 * One call's view of the folder, which notes the restricted places that the call names and hides all other such places.
 */
export class ScreenedFolder extends Folder {
  readonly restricted: Place[] = [];

  constructor(
    { root, userHome, refusal, added }: Folder,
    private readonly restrictionOn: (place: Place) => Effect | undefined,
  ) {
    super(root, userHome, refusal, added);
  }

  override locate(path: string): Place {
    const place = super.locate(path);
    if (this.restrictionOn(place)) this.restricted.push(place);
    return place;
  }

  override admits(real: string): boolean {
    const effect = this.restrictionOn(this.placeOf(real));
    const isAskedAbout = effect === "ask" && this.restricted.some((place) => contains(place.real, real));
    return (effect === undefined || isAskedAbout) && super.admits(real);
  }
}
