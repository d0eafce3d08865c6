import { checkView } from './size-limits.ts';
import { identity, Refusal, type Workspace } from './workspace.ts';

/** Dialogs, Home tabs, and the trigger ids that allow a dialog to open. */
export function createViews(workspace: Workspace) {
  const triggers = new Map<string, { dialogs: any[]; checkAge: () => void; used: boolean }>();
  const views = new Map<string, any>();

  /** Rewrites a view in place, so that a test which holds it sees the change. */
  function draw(content: any, id = workspace.nextId('V')) {
    const view = views.get(id) ?? {};
    for (const key of Object.keys(view)) delete view[key];
    const stamp = { id, team_id: identity.team, app_id: identity.app, hash: workspace.nextId('hash') };
    views.set(id, Object.assign(view, { callback_id: '', private_metadata: '' }, content, stamp));
    return view;
  }

  return {
    issueTrigger(dialogs: any[]) {
      const id = workspace.nextId('trigger.');
      const checkAge = workspace.expiring(3000, 'expired_trigger_id', { violation: 'the trigger_id was over 3 s old' });
      triggers.set(id, { dialogs, checkAge, used: false });
      return id;
    },
    open({ trigger_id, view }: any) {
      const trigger = triggers.get(trigger_id);
      if (!trigger) throw new Refusal('invalid_trigger_id', { violation: 'the trigger_id was never issued' });
      if (trigger.used) throw new Refusal('exchanged_trigger_id', { violation: 'the trigger_id was used before' });
      trigger.checkAge();
      checkView(view, 'modal');
      trigger.used = true;
      const dialog = draw(view);
      trigger.dialogs.push(dialog);
      return dialog;
    },
    update({ view_id, hash, view }: any) {
      const shown = views.get(view_id);
      if (!shown) throw new Refusal('not_found');
      if (hash && hash !== shown.hash) throw new Refusal('hash_conflict');
      checkView(view, shown.type);
      return draw(view, view_id);
    },
    publish({ user_id, view }: any) {
      checkView(view, 'home');
      const home = draw(view, workspace.homes.get(user_id)?.id);
      workspace.homes.set(user_id, home);
      return home;
    },
  };
}

export type Views = ReturnType<typeof createViews>;
