// Starts the apps and shop front ends whose controls are labelled, each fetched from its package on first use.
import { execFileSync, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, type Page } from "@playwright/test";
import { freePort } from "../../tests/e2e/harness/server";
import { startApp } from "../mirror/apps";
import { obtain } from "../obtain";

export interface Site {
  /** What a page's path is appended to. */
  base: string;
  close(): Promise<void>;
}

const OSCAR = "django-oscar[sorl-thumbnail]==4.0";
const OSCAR_PROJECT = `
import oscar
from oscar.defaults import *
SECRET_KEY, DEBUG, SITE_ID, STATIC_URL, ROOT_URLCONF = "${randomUUID()}", True, 1, "/static/", "urls"
INSTALLED_APPS = list(dict.fromkeys([*oscar.INSTALLED_APPS, "sorl.thumbnail"]))
DATABASES = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "shop.db"}}
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}
AUTHENTICATION_BACKENDS = ["oscar.apps.customer.auth_backends.EmailBackend"]
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware", "django.middleware.locale.LocaleMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware", "django.contrib.messages.middleware.MessageMiddleware",
    "oscar.apps.basket.middleware.BasketMiddleware"]
TEMPLATES = [{"BACKEND": "django.template.backends.django.DjangoTemplates", "APP_DIRS": True, "OPTIONS": {"context_processors": [
    "django.template.context_processors.request", "django.template.context_processors.i18n",
    "django.contrib.auth.context_processors.auth", "django.contrib.messages.context_processors.messages",
    "oscar.apps.search.context_processors.search_form", "oscar.apps.checkout.context_processors.checkout",
    "oscar.core.context_processors.metadata"]}}]`;
const OSCAR_URLS = `
from django.apps import apps
from django.urls import include, path
urlpatterns = [path("i18n/", include("django.conf.urls.i18n")), path("", include(apps.get_app_config("oscar").urls[0]))]`;
const oscarData = (password: string) => `
from decimal import Decimal
from django.contrib.auth.models import User
from oscar.test import factories
user = User.objects.create_superuser("shopper", "shopper@example.com", "${password}")
for title, price in [("Teapot", "49.00"), ("Kettle", "32.50")]:
    factories.create_product(title=title, price=Decimal(price), num_in_stock=20)
factories.UserAddressFactory(user=user, phone_number="", country__is_shipping_country=True)
factories.create_order(number="1001", user=user)`;

/** django-oscar with a shopper who has an address, a past order and a teapot in the basket. */
async function oscar(tab: Page): Promise<Site> {
  const program = obtain("django-oscar-4.0", "bin/django-admin", [
    ["python3", "-m", "venv", "."],
    ["bin/pip", "install", "--quiet", OSCAR, "django==5.2.20", "django-treebeard==4.7.1"],
  ]);
  const [cwd, port, password] = [mkdtempSync(join(tmpdir(), "fsb-oscar-")), await freePort(), randomUUID()];
  writeFileSync(join(cwd, "shop.py"), OSCAR_PROJECT);
  writeFileSync(join(cwd, "urls.py"), OSCAR_URLS);
  // Tables are made straight from the models, which is much faster than migrating.
  writeFileSync(
    join(cwd, "fresh.py"),
    "from shop import *\nMIGRATION_MODULES = type('No', (), {'__contains__': lambda *_: True, '__getitem__': lambda *_: None})()",
  );
  const options = { cwd, env: { PATH: process.env.PATH, PYTHONPATH: cwd, DJANGO_SETTINGS_MODULE: "fresh" } };
  execFileSync(program, ["migrate", "--run-syncdb", "--skip-checks"], options);
  execFileSync(program, ["shell", "--command", oscarData(password)], options);
  const server = spawn(program, ["runserver", "--noreload", "--skip-checks", `127.0.0.1:${port}`], {
    ...options,
    stdio: "ignore",
  });
  const [base, exited] = [`http://127.0.0.1:${port}`, once(server, "exit")];
  const close = async () => {
    server.kill();
    await exited;
    rmSync(cwd, { recursive: true });
  };
  try {
    await expect(() => tab.goto(`${base}/accounts/login/?next=/catalogue/teapot_1/`)).toPass({
      timeout: 60_000,
    });
    await tab.locator("#id_login-username").fill("shopper@example.com");
    await tab.locator("#id_login-password").fill(password);
    await tab.locator("[name=login_submit]").click();
    await tab.locator("#add_to_basket_form button").click();
    await tab.goto(`${base}/checkout/shipping-address/`);
    await tab.locator(".ship-address").click();
    await tab.waitForURL(/payment-details/);
  } catch (error) {
    await close();
    throw error;
  }
  return { base, close };
}

const app =
  (name: Parameters<typeof startApp>[0], prepare?: (tab: Page, base: string) => Promise<void>) =>
  async (tab: Page): Promise<Site> => {
    const { origin: base, enter, close } = await startApp(name);
    try {
      await enter(tab);
      await prepare?.(tab, base);
    } catch (error) {
      await close();
      throw error;
    }
    return { base, close };
  };

/** Gives Gitea's user a repository with an issue. */
async function addRepository(tab: Page, base: string): Promise<void> {
  const _csrf = await tab.evaluate("window.config.csrfToken");
  const post = (path: string, form: object) => tab.request.post(base + path, { form: { _csrf, ...form } });
  await post("/repo/create", {
    uid: 1,
    repo_name: "notes",
    auto_init: "on",
    readme: "Default",
    object_format_name: "sha1",
  });
  await post("/mapper/notes/issues/new", { title: "The kettle leaks", content: "Since Monday." });
}

/** A template's own pages, opened as files. */
const template = (name: string, version: string, folder: string) => async (): Promise<Site> => {
  const path = obtain(`${name}-${version}`, `package/${folder}`, [
    ["npm", "pack", "--silent", `${name}@${version}`],
    ["tar", "xzf", `${name}-${version}.tgz`],
  ]);
  return { base: pathToFileURL(path).href, close: async () => undefined };
};

export const SITES: Record<string, (tab: Page) => Promise<Site>> = {
  oscar,
  django: app("django"),
  gitea: app("gitea", addRepository),
  "node-red": app("node-red"),
  jupyterlab: app("jupyterlab"),
  "admin-lte": template("admin-lte", "3.2.0", "pages"),
  gentelella: template("gentelella", "1.4.0", "production"),
  tabler: template("tabler-ui", "0.0.32", "dist"),
  "modern-business": template("startbootstrap-modern-business", "5.0.7", "dist"),
};
